"""Round-trips and indexes JSON records. Run: PYTHONMALLOC=malloc python3 records.py"""

import json

records = [
    {
        "id": i,
        "name": f"user{i}",
        "tags": [f"t{i % 7}", f"u{i % 13}"],
        "pos": {"x": i * 0.5, "y": i * 1.5},
    }
    for i in range(10000)
]
total = 0
for turn in range(24):
    index: dict[str, dict[str, tuple[int, float]]] = {}
    for record in json.loads(json.dumps(records)):
        entry = (record["id"] + turn, record["pos"]["x"] + 1)
        index.setdefault(record["tags"][1], {})[record["name"]] = entry
    total += sum(map(len, index.values()))
print(total)
