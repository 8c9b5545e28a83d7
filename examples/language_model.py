"""Score a small language model on duels told as text, beside random play.

It needs `pip install transformers`. A second run goes on from the saved transcript.
"""

import random
from pathlib import Path

from transformers import pipeline

from duel_agents import evaluate_text

LEVELS = range(10**12, 10**12 + 30)  # The first of the test set.
TRANSCRIPT = Path("smollm.jsonl")

chat = pipeline("text-generation", "HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")


def reply(prompt: str) -> str:
    [answer] = chat([{"role": "user", "content": prompt}], max_new_tokens=12, do_sample=False)
    return answer["generated_text"][-1]["content"]


def at_random(prompt: str) -> str:
    return random.choice(["attack", "defend", "charge", "fireball"])


if __name__ == "__main__":
    random.seed(0)
    print("Random play.", evaluate_text(at_random, levels=LEVELS).report())
    scores = evaluate_text(reply, levels=LEVELS, transcript=TRANSCRIPT, resume=TRANSCRIPT.exists())
    print("The model.", scores.report())
