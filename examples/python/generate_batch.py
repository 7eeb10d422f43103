"""A padded batch through transformers' generate(), with libsampler drawing and stopping."""

from language_model import LanguageModel
from libsampler.for_transformers import Sampling

PROMPTS = ["The tide", "When the ferry finally came in, the passengers"]


def main() -> None:
    model = LanguageModel("gpt2")
    model.tokenizer.pad_token = model.tokenizer.eos_token
    inputs = model.tokenizer(PROMPTS, padding=True, padding_side="left", return_tensors="pt")

    settings = {"min_p": 0.1, "dry_multiplier": 0.8, "stop": ["\n"]}
    sampling = Sampling(model.tokenizer, settings, seed=1)
    model.network.generate(**inputs, custom_generate=sampling, max_new_tokens=60)
    for prompt, sampler in zip(PROMPTS, sampling.samplers, strict=True):
        print(f"{prompt}{sampler.text} [{sampler.finish}]")


if __name__ == "__main__":
    main()
