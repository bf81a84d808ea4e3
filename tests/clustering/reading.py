"""What the text stages make of some hits, before any clustering."""

from clustering.text import boilerplate, cleaning, languages, terms
from clustering.text.lexicon import WORD
from clustering.vectors import embeddings


def label_words(hits, query="", language=None, up_to=WORD):
    """For each hit, the words that could make a label. With `up_to`, also those of the weaker roles."""
    texts = cleaning.read(hits)
    spoken = languages.detect(texts.texts, texts.hints, language)
    corpus = terms.analyse(texts.texts, spoken, embeddings.load(None).cut, query)
    kept = (corpus.role <= up_to) & ~boilerplate.find(corpus, texts.copies).boilerplate
    found = []
    for text in texts.text_of:
        own = kept & (corpus.tokens.text == text)
        spans = zip(corpus.tokens.start[own], corpus.tokens.end[own], strict=True)
        found.append(" ".join(corpus.source[start:end] for start, end in spans))
    return found
