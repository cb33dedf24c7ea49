"""Write the reference values in this folder, with the models' own Python tools.

    pip install huggingface_hub jinja2 numpy onnxruntime tokenizers==0.22.2
    CURE_TEST_DATA=... python testdata/reference/make.py
"""

import hashlib
import json
import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer  # type: ignore[import-untyped]

Row = dict[str, object]

HERE = Path(__file__).parent
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
EMBEDDING_ONNX = "Xenova/all-MiniLM-L6-v2"
EMBEDDING_LIMIT = 256

TEXTS = [
    "A shop sold 1234 pens at $5.60 each, and 78 in 2024.",
    "Find $x$ if \\frac{x^2-1}{\\sqrt{3}} = 10^{-2}.\n\n  Show   your work!",
    "I'm sure they're 37.5°C, µg/dL ≥ 140; café naïve.",
    "Q: 三加五等于几? Привет 🙂\tend\r\n",
    "A train covers 120 km in 1.5 hours, and then it stops. " * 30,
]
BENCHMARKS = {"gsm8k_test.jsonl": "question", "math500_test.jsonl": "problem", "medqa_test.jsonl": "question"}
CONVERSATION = [
    {"role": "system", "content": "You are a helpful math assistant."},
    {"role": "user", "content": "Q: What is 12 + 30?\nA: Please reason step by step, and put your final answer within \\boxed{}"},
    {"role": "assistant", "content": " 12 + 30 = 43, so \\boxed{43}\n"},
    {"role": "user", "content": "Unfortunately, your answer is wrong! Review your previous answer. Find the reason for the mistake."},
    {"role": "assistant", "content": "I added \"2 + 0\" wrongly & it's {{ 42 }}.\n\n\\boxed{42}"},
    {"role": "user", "content": "Q: Is 7 × 8 < 60?\nA: Please reason step by step, and put your final answer within \\boxed{}"},
    {"role": "assistant", "content": "7 × 8 = 56. \\boxed{yes}"},
]


def tokenizer(repository: str) -> Tokenizer:
    """Load a tokenizer that neither pads nor truncates."""
    loaded = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
    loaded.no_padding()
    loaded.no_truncation()
    return loaded


def tokens() -> Iterator[Row]:
    """Yield both tokenizers' ids for the short texts."""
    for name, repository in (("chat", CHAT), ("embedding", EMBEDDING)):
        encoder = tokenizer(repository)
        for text in TEXTS[:-1]:
            yield {"model": name, "text": text, "ids": encoder.encode(text, add_special_tokens=False).ids}


def benchmark_tokens() -> Iterator[Row]:
    """Yield a digest of the chat tokenizer's ids for all questions of each benchmark."""
    encoder = tokenizer(CHAT)
    for file, field in BENCHMARKS.items():
        digest = hashlib.sha256()
        with open(Path(os.environ["CURE_TEST_DATA"], "benchmarks", file), encoding="utf-8") as lines:
            for line in lines:
                ids = encoder.encode(json.loads(line)[field], add_special_tokens=False).ids
                digest.update(f"[{' '.join(map(str, ids))}]\n".encode())
        yield {"file": file, "field": field, "sha256": digest.hexdigest()}


def embeddings() -> Iterator[Row]:
    """Yield mean-pooled unit vectors. The last text is longer than the model reads."""
    encoder = tokenizer(EMBEDDING)
    encoder.enable_truncation(EMBEDDING_LIMIT)
    model = onnxruntime.InferenceSession(hf_hub_download(EMBEDDING_ONNX, "onnx/model.onnx"))
    for text in TEXTS:
        ids = np.array([encoder.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = model.run(None, inputs)[0][0].mean(axis=0)
        yield {"text": text, "vector": [round(float(x), 4) for x in vector / np.linalg.norm(vector)]}


def prompts() -> Iterator[Row]:
    """Yield the prompts for turns 3, 5 and 7, and for what would follow turn 7."""
    module = subprocess.check_output(["go", "list", "-m", "-f", "{{.Dir}}", "github.com/ardanlabs/jinja"], text=True)
    folder = Path(module.strip(), "testdata", "templates")
    config = json.loads(Path(hf_hub_download(CHAT, "tokenizer_config.json")).read_text(encoding="utf-8"))
    templates = {"smollm2": config["chat_template"]}
    for file in ("Qwen3-8B-Q8_0.jinja", "Llama-3.2-1B-Instruct-GGUF.jinja"):
        templates[file] = (folder / file).read_text(encoding="utf-8")
    environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)  # as transformers has it
    encoder = tokenizer(CHAT)
    for name, source in templates.items():
        for messages in (CONVERSATION[:2], CONVERSATION[:4], CONVERSATION[:6], CONVERSATION[1:6], CONVERSATION):
            text = environment.from_string(source).render(
                messages=messages, add_generation_prompt=True, tools=None, bos_token="<|begin_of_text|>"
            )
            row: Row = {"template": name, "messages": messages, "text": text}
            if name == "smollm2":
                row["ids"] = encoder.encode(text, add_special_tokens=False).ids
            yield row


def write(name: str, rows: Iterable[Row]) -> None:
    """Write rows as JSON Lines beside this script."""
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    (HERE / name).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write("tokens.jsonl", tokens())
    write("benchmark_tokens.jsonl", benchmark_tokens())
    write("embeddings.jsonl", embeddings())
    write("prompts.jsonl", prompts())
