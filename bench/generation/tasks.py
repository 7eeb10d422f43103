"""Requests, written by a model for this benchmark. An edit's answer mostly repeats its request."""

from typing import NamedTuple


class Task(NamedTuple):
    kind: str
    request: str
    opening: str = (
        ""  # of the answer, so that a small model starts the edit and does not explain it
    )


STOCK = '''def restock(shelves, deliveries):
    """Adds each delivery to its shelf, and returns those that did not fit."""
    refused = []
    for item in deliveries:
        shelf = shelves.get(item.name)
        if shelf is None or shelf.count + item.count > shelf.capacity:
            refused.append(item)
            continue
        shelf.count += item.count
        shelf.last_delivery = item.date
    refused.sort(key=lambda item: item.date)
    return refused
'''

TIMER = """function formatTime(seconds, showHours) {
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor((seconds % 3600) / 60);
  const rest = seconds % 60;
  const parts = showHours ? [hours, minutes, rest] : [minutes, rest];
  if (seconds < 0) {
    throw new RangeError("a time cannot be negative");
  }
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}
"""

NOTICE = (
    "The swimming pool will be closed from Monday to Thursday next week, while the old filters are "
    "replaced and the changing rooms are painted. Lessons that fall on those days will be moved to "
    "the following week at the same times. Members who have paid for the whole month may use the "
    "pool at the college instead, on showing their card at the front desk. We are sorry for the "
    "trouble, and we look forward to seeing you again on Friday morning."
)

REPORT = (
    "Our team visited the northern warehouse in March and found that most of the stock was stored "
    "corectly. However, the loading bay was often blocked by empty pallets, which delayed the "
    "morning deliveries by about twenty minutes. We recomend that the pallets be collected twice a "
    "day, and that one member of staff be made responsible for keeping the bay clear. A second "
    "visit is planned for the autumn, when we will also inspect the cold store."
)

TASKS = [
    Task(
        "code edit",
        f"Rename the function to refill, and change nothing else.\n\n```python\n{STOCK}```",
        "```python\ndef refill(",
    ),
    Task(
        "code edit",
        f"Rename the argument seconds to total.\n\n```javascript\n{TIMER}```",
        "```javascript\nfunction formatTime(total,",
    ),
    Task(
        "text edit",
        f"Repeat this notice word for word, with Tuesday in place of Monday.\n\n{NOTICE}",
        "The swimming pool will be closed from Tuesday",
    ),
    Task("text edit", f"Correct the spelling, and change nothing else.\n\n{REPORT}", "Our team"),
    Task("chat", "Why do leaves change colour in the autumn?"),
    Task("chat", "What should I look for when I buy a used bicycle?"),
    Task("chat", "Tell me a short story about a night train."),
    Task("chat", "How does a compiler differ from an interpreter?"),
]
