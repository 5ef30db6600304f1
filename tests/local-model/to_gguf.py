"""Downloads a SmolLM2 model and writes it as an 8-bit GGUF file, without torch. Usage: to_gguf.py REPOSITORY FILE"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

Json = dict[str, Any]


def add_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_rope_dimension_count(
        config["hidden_size"] // config["num_attention_heads"]
    )
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(2)


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: Json) -> None:
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(
        [
            gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL
            for n in range(len(ids))
        ]
    )
    writer.add_token_merges(
        [merge if isinstance(merge, str) else " ".join(merge) for merge in merges]
    )
    writer.add_unk_token_id(0)
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    writer.add_pad_token_id(2)
    writer.add_add_bos_token(False)


def tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Reads a safetensors file of bfloat16 values, for which NumPy has no type."""
    with path.open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(length))
    header.pop("__metadata__", None)
    data = np.memmap(path, np.uint8, "r", 8 + length)
    for name, place in header.items():
        assert place["dtype"] == "BF16", place
        start, end = place["data_offsets"]
        bits = np.asarray(data[start:end]).view(np.uint16).astype(np.uint32) << 16
        yield name, bits.view(np.float32).reshape(place["shape"])


def add_weights(writer: gguf.GGUFWriter, config: Json, path: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    eight_bit = gguf.GGMLQuantizationType.Q8_0
    for name, tensor in tensors(path):
        # llama.cpp wants the two halves of each rotated head interleaved.
        if count := heads.get(name.split(".")[-2]):
            tensor = (
                tensor.reshape(count, 2, -1, tensor.shape[1])
                .swapaxes(1, 2)
                .reshape(tensor.shape)
            )
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if tensor.ndim == 1:
            writer.add_tensor(gguf_name, tensor)
        else:
            writer.add_tensor(
                gguf_name, gguf.quants.quantize(tensor, eight_bit), raw_dtype=eight_bit
            )


def main(repository: str, target: Path) -> None:
    def download(name: str) -> Path:
        return Path(
            hf_hub_download(
                repository, name, local_dir=target.parent / Path(repository).name
            )
        )

    config = json.loads(download("config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(Path(repository).name)
    add_shape(writer, config)
    add_tokenizer(writer, json.loads(download("tokenizer.json").read_bytes()))
    add_weights(writer, config, download("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
