"""From hits to terms: cleaning, tokens, languages, stems and boilerplate."""
