"""Tiny tokenizers and Transformers with random weights, which stand in for those of the hub."""

import tokenizers
import torch
import transformers

TEXTS = ["The keeper didn't watch the horizon.  Gulls circled 🙂 the café.", "None came."]
TOKENIZER_KINDS = ["wordpiece", "bytes"]


def tiny_tokenizer(kind, texts=TEXTS):
    """Train a tokenizer like BERT's ("wordpiece") or ModernBERT's ("bytes") on a few texts."""
    if kind == "wordpiece":
        trained = tokenizers.BertWordPieceTokenizer()
    else:
        trained = tokenizers.ByteLevelBPETokenizer()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    trained.train_from_iterator(texts, min_frequency=2, special_tokens=special, show_progress=False)
    trained.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, pad_token="[PAD]", eos_token="[SEP]"
    )


def save_tiny_model(folder, tokenizer, config, kind="AutoModelForCausalLM"):
    """Save a shrunken model of this configuration with the tokenizer, and return the folder."""
    torch.manual_seed(0)
    config.update({"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1})
    config.update({"vocab_size": len(tokenizer), "initializer_range": 1.0})
    getattr(transformers, kind).from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
