"""PaddleNLP's transformers, at 4 layers of 256 so that they export quickly."""

from typing import Any

from network import Arrays, Network, ids
from toolkits import load

TOOLKIT = "PaddleNLP"
transformers = load("paddlenlp", skip=0).transformers
VOCABULARY = 2000
ENCODER = {
    "vocab_size": VOCABULARY,
    "hidden_size": 256,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "intermediate_size": 1024,
}


def first_output(net: Any, inputs: Arrays) -> Any:
    outputs = net(**inputs)
    return outputs[0] if isinstance(outputs, tuple | list) else outputs


def transformer(name: str, *more_inputs: str, **settings: Any) -> Network:
    def make() -> Any:
        kind = getattr(transformers, name)
        return kind(kind.config_class(**ENCODER | settings))

    samples = [
        {"input_ids": ids(VOCABULARY, batch, length)}
        | {key: ids(VOCABULARY, batch, length // 4) for key in more_inputs}
        for batch, length in ((1, 128), (3, 20))
    ]
    return Network(make, samples, first_output)


NETWORKS = {
    "BERT": transformer("BertForTokenClassification"),
    "ERNIE-UIE": transformer("UIE", use_task_id=True),
    "ERNIE-M": transformer("ErnieMModel"),
    "ALBERT": transformer("AlbertModel"),
    "RoFormer": transformer("RoFormerModel", embedding_size=256),
    "ConvBERT": transformer("ConvBertModel", embedding_size=256),
    "MobileBERT": transformer("MobileBertModel"),
    "MPNet": transformer("MPNetModel"),
    "DeBERTa-v2": transformer("DebertaV2Model", relative_attention=True),
    "Electra": transformer("ElectraModel"),
    "BLOOM": transformer("BloomModel", n_layer=4, n_head=4),
    "T5": transformer("T5Model", "decoder_input_ids", d_model=256, d_ff=1024, num_layers=2),
}
