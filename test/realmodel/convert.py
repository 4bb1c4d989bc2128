"""Converts a SmolLM3 checkpoint to GGUF: convert.py FOLDER OUTPUT.

llama.cpp's own converter is not in its conda package, and needs PyTorch. This one
knows one family: Llama's layers, tied embeddings, bfloat16 weights. llama.cpp knows
by the architecture's name that every fourth layer has no rotary positions.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np


def tensors(folder):
    """Yields the name and the float32 values of each tensor of a checkpoint."""
    index = json.loads((folder / "model.safetensors.index.json").read_bytes())
    for shard in sorted(set(index["weight_map"].values())):
        yield from shard_tensors(folder / shard)


def shard_tensors(path):
    raw = np.memmap(path, dtype=np.uint8, mode="r")
    start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    header = json.loads(raw[8:start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, not BF16")
        begin, end = entry["data_offsets"]
        upper_halves = raw[start + begin : start + end].view("<u2")
        yield name, (upper_halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(weights, heads):
    """Reorders each head's rows, since llama.cpp rotates neighbours and not halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(out, config):
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(out, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    types = {}
    for token in tokenizer["added_tokens"]:
        ids[token["content"]] = token["id"]
        # A server drops control tokens from a reply, and <tool_call> must stay in it.
        types[token["content"]] = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    tokens = sorted(ids, key=ids.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smaug-bpe")
    out.add_token_list(tokens)
    out.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    out.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def convert(folder, output):
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] != "smollm3":
        sys.exit(f"cannot convert a model of type {config['model_type']}")
    out = gguf.GGUFWriter(output, "smollm3")
    add_shape(out, config)
    add_tokenizer(out, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for name, values in tensors(folder):
        if name.endswith("q_proj.weight"):
            values = interleave(values, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            values = interleave(values, config["num_key_value_heads"])
        if values.ndim > 1:
            values = values.astype(np.float16)
        out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), values)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), sys.argv[2])
