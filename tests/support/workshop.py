"""Made-up manuals, whose dull words only the whole collection can give away."""

import random

# No dictionary knows these, so they look as telling as a product's name. But any manual may hold them.
DULL = ("zorvex", "quillomat", "brendware")

_CRAFTS = {
    "lathe": "chuck spindle gouge tailstock bowl mandrel",
    "welding": "electrode torch argon flux bead helmet",
    "sewing": "bobbin needle hem thread zipper fabric",
    "pottery": "kiln clay glaze porcelain slip stoneware",
    "soldering": "resistor circuit capacitor solder diode multimeter",
    "plumbing": "faucet drain valve pipe gasket boiler",
    "baking": "dough yeast oven flour crust sourdough",
    "cycling": "chain derailleur spoke saddle pedal tyre",
    "painting": "canvas easel pigment brush varnish palette",
    "beekeeping": "hive honey queen wax swarm pollen",
    "brewing": "malt hops barley keg lager fermenter",
    "knitting": "yarn stitch wool sweater purl scarf",
}


def manuals(count=1200):
    """One in twelve matches `workshop`. Those are so short that the dull words seem to sort them best."""
    chance, found = random.Random(3), []
    for number in range(count):
        craft, dull = chance.choice(list(_CRAFTS)), chance.choice(DULL)
        a, b, c = chance.sample(_CRAFTS[craft].split(), 3)
        if number % 12:
            found.append({"title": f"{craft}, {a}", "body": ", ".join(chance.sample([a, a, b, b, c, craft, dull], 7))})
        else:
            found.append({"title": dull, "body": ", ".join(chance.sample([craft, a, "workshop"], 3))})
    return found
