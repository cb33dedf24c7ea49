"""Compare `cure grade` with Hugging Face's Math-Verify, for agreement and speed.

    pip install math-verify==0.9.0
    CURE_TEST_DATA=... make bench-grade

Both get the same maths rows, on one thread. Math-Verify is timed on rows in
memory. So is cure, and also as a whole command, with start-up and JSON.
"""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from math_verify import parse, verify  # type: ignore[import-untyped]

Row = dict[str, Any]

CASES = ["answers/known_faults.jsonl", "answers/public_suites.jsonl"]
REPLIES = ["responses/gsm8k_gpt3.jsonl", "responses/math_qwen_8samples.jsonl"]


def read(name: str) -> list[Row]:
    """Return the maths rows of a file under CURE_TEST_DATA."""
    with open(Path(os.environ["CURE_TEST_DATA"], name), encoding="utf-8") as lines:
        return [row for row in map(json.loads, lines) if row["kind"] == "math"]


def by_cure(rows: list[Row]) -> tuple[list[bool], float]:
    """Return cure's verdicts, and its time in seconds."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(json.dumps({key: row[key] for key in ("gold", "response", "kind")}) + "\n" for row in rows)
        file.flush()
        start = time.perf_counter()
        output = subprocess.check_output(["./cure", "grade", "--json", file.name], env={**os.environ, "GOMAXPROCS": "1"})
        seconds = time.perf_counter() - start
    return [json.loads(line)["correct"] for line in output.splitlines()], seconds


def by_math_verify(rows: list[Row]) -> tuple[list[bool], float]:
    """Return Math-Verify's verdicts, and its time in seconds. It reads LaTeX only between delimiters."""
    start = time.perf_counter()
    golds = [row["gold"] if "$" in row["gold"].replace("\\$", "") or "boxed" in row["gold"] else f"${row['gold']}$" for row in rows]
    verdicts = [bool(verify(parse(gold), parse(row["response"]))) for gold, row in zip(golds, rows)]
    return verdicts, time.perf_counter() - start


def in_memory(name: str) -> float:
    """Return the seconds that cure takes for one reply of a file, once it is read."""
    pattern = f"^BenchmarkReplies$/{Path(name).stem}"
    output = subprocess.check_output(["go", "test", "./extract", "-run", "^$", "-cpu", "1", "-bench", pattern], text=True)
    return float(re.findall(r"([\d.]+) ns/op", output)[0]) / 1e9


def main() -> None:
    """Print each grader's agreement with each file, and its speed on the replies."""
    graders: dict[str, Callable[[list[Row]], tuple[list[bool], float]]] = {"cure grade": by_cure, "Math-Verify": by_math_verify}
    replies, seconds = 0, dict.fromkeys(graders, 0.0)
    for name in CASES + REPLIES:
        rows = read(name)
        replies += len(rows) * (name in REPLIES)
        for grader, grade in graders.items():
            verdicts, taken = grade(rows)
            seconds[grader] += taken * (name in REPLIES)
            agreed = sum(verdict == row.get("expected", row.get("label")) for verdict, row in zip(verdicts, rows))
            print(f"{name:40}{grader:14}{agreed} of {len(rows)}")
    seconds["cure in memory"] = sum(in_memory(name) * len(read(name)) for name in REPLIES)
    for grader, taken in seconds.items():
        print(f"{grader:16}{replies / taken:.0f} replies a second, {seconds['Math-Verify'] / taken:.0f} times Math-Verify")


if __name__ == "__main__":
    main()
