"""Train a small language model with GRPO, with the solver's exact scores as its reward.

It needs `pip install trl`. It prints the model's regret on states of the test levels, before and
after training, beside that of each constant move.
"""

import numpy as np

from duel_agents import label_levels
from duel_env import Move, read_move

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STEPS = 70  # With the scoring, about half an hour on two cores.
PROMPTS_A_STEP = 2
REPLIES_A_PROMPT = 4
LONGEST_REPLY = 4  # Tokens.
TRAINED_LAYERS = 4  # The last of its 30. The others stay as they are, which saves a CPU time.
INVALID_PENALTY = 0.1  # A reply with no clear move earns this much less than the worst move.

TRAINING_LEVELS = range(40)
TEST_LEVELS = range(10**12, 10**12 + 40)  # The first of the test set.
TEST_STATES = 200
MIN_SPREAD = 0.05  # A state in which every move is about as good teaches nothing.


def exact_reward(completions, move_scores, **_) -> list[float]:
    """The reward of each reply. TRL passes the data set's columns as keywords."""
    rewards = []
    for [message], scores in zip(completions, move_scores, strict=True):
        move = read_move(message["content"])
        rewards.append(min(scores) - INVALID_PENALTY if move is None else scores[move])
    return rewards


def as_chat(prompt: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": prompt}]


def show_regret(name: str, moves, move_scores: np.ndarray) -> None:
    """Print the mean score that these moves lose. As in a fight, None is a random move."""
    played = [
        scores.mean() if move is None else scores[move]
        for move, scores in zip(moves, move_scores, strict=True)
    ]
    regrets = move_scores.max(axis=1) - played
    margin = 1.96 * regrets.std(ddof=1) / len(regrets) ** 0.5
    print(f"{name}: regret {regrets.mean():.3f} ± {margin:.3f} a move", flush=True)


def main() -> None:
    from datasets import Dataset
    from transformers import AutoModelForCausalLM, pipeline
    from trl import GRPOConfig, GRPOTrainer

    how = {"observation": "text", "min_spread": MIN_SPREAD}
    training = label_levels(TRAINING_LEVELS, rows=STEPS * PROMPTS_A_STEP, **how)
    test = label_levels(TEST_LEVELS, rows=TEST_STATES, **how)
    show_regret("a random move", [None] * len(test), test.move_scores)
    for move in Move:
        show_regret(f"always {move.name.lower()}", [move] * len(test), test.move_scores)

    columns = {
        "prompt": [as_chat(prompt) for prompt in training.observations],
        "move_scores": training.move_scores.tolist(),
    }
    config = GRPOConfig(
        output_dir="runs/grpo",
        max_steps=STEPS,
        per_device_train_batch_size=PROMPTS_A_STEP * REPLIES_A_PROMPT,
        num_generations=REPLIES_A_PROMPT,
        max_completion_length=LONGEST_REPLY,
        learning_rate=1e-4,
        # By default each group's rewards are divided by their spread, so that a small mistake
        # would count for as much as one that loses the fight.
        scale_rewards="none",
        activation_checkpointing=False,
        use_cpu=True,
        save_strategy="no",
        report_to="none",
    )
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    model.requires_grad_(False)
    model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
    trainer = GRPOTrainer(
        model, reward_funcs=exact_reward, args=config, train_dataset=Dataset.from_dict(columns)
    )

    def show_model(name: str) -> None:
        chat = pipeline("text-generation", model.eval(), tokenizer=trainer.processing_class)
        moves = []
        for prompt in test.observations:
            [answer] = chat(as_chat(prompt), max_new_tokens=LONGEST_REPLY, do_sample=False)
            moves.append(read_move(answer["generated_text"][-1]["content"]))
        show_regret(name, moves, test.move_scores)
        counts = {move.name.lower(): moves.count(move) for move in Move}
        print(f"  its moves: {counts}, and {moves.count(None)} invalid replies")

    show_model("the model before training")
    trainer.train()
    show_model("the model after training")


if __name__ == "__main__":
    main()
