"""Makes the tier's model file from the publisher's weights: python -m tests.ai.llama.weights FILE

llama.cpp's general converter needs PyTorch and is not in its conda package, so this uses its `gguf` library alone.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def describe(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {each["content"] for each in tokenizer["added_tokens"] if each["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)  # with the model's own chat template
    writer.add_add_bos_token(False)


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    types = gguf.GGMLQuantizationType
    with SafetensorsLocal(folder / "model.safetensors") as tensors:
        for name, tensor in tensors.items():
            weights = gguf.dequantize(np.asarray(tensor.mmap_bytes()), types[tensor.dtype]).reshape(tensor.shape)
            count = heads.get(name.split(".")[-2])
            if count:  # llama.cpp rotates neighbouring rows of a head, and the checkpoint its two halves
                weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
            stored_as = types.Q8_0 if weights.ndim == 2 else types.F32
            writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, stored_as), raw_dtype=stored_as)


def convert(target):
    folder = Path(snapshot_download(MODEL, allow_patterns=["config.json", "model.safetensors", "tokenizer*.json"]))
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    unfinished = target.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    describe(writer, config)
    add_vocabulary(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.replace(target)


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
