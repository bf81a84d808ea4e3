"""Made-up notes of a clinic. Each is about one complaint, and any of them may have the words of the trade."""

import random

from clustering import Hit

COMPLAINTS = {
    "migraine": ["aura", "nausea", "triptan", "temple"],
    "sciatica": ["spine", "disc", "nerve root", "posture"],
    "angina": ["artery", "stent", "nitrate", "treadmill"],
    "gout": ["toe", "uric acid", "crystals", "colchicine"],
    "otitis": ["eardrum", "hearing", "antibiotic", "fluid"],
    "shingles": ["rash", "blisters", "virus", "vaccine"],
    "colic": ["gallstone", "bile", "ultrasound", "gallbladder"],
    "tendinitis": ["elbow", "splint", "tennis", "wrist"],
    "fracture": ["plaster", "crutches", "ankle", "screw"],
    "toothache": ["molar", "dentist", "filling", "cavity"],
    "ulcer": ["stomach", "antacid", "endoscopy", "bleeding"],
    "sunburn": ["lotion", "skin", "beach", "peeling"],
}
OF_THE_TRADE = ["referral", "consultation", "prescription", "examination", "appointment", "assessment"]


def notes(count=600):
    chance = random.Random(3)
    found = []
    for _ in range(count):
        name, signs = chance.choice(list(COMPLAINTS.items()))
        a, b, c = chance.sample(signs, 3)
        parts = [f"the {name} and the {a}", f"a {b} for the {name}", f"the {c}", "the pain"]
        parts += [f"the {word}" for word in chance.sample(OF_THE_TRADE, 2)]
        chance.shuffle(parts)
        found.append(Hit(f"{name.title()}, {a}", f"It is about {', '.join(parts)}."))
    return found
