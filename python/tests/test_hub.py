"""Models by name, against a stand-in for the hub's client."""

import sys
import types

import pytest

import paddle_ops


@pytest.fixture
def requests(monkeypatch, linear_folder):
    made = []

    def snapshot_download(repository, revision):
        made.append((repository, revision))
        if repository == "owner/linear":
            return str(linear_folder)
        error = RuntimeError("the hub says no")
        error.response = types.SimpleNamespace(status_code=int(repository[-3:]))
        raise error

    client = types.SimpleNamespace(snapshot_download=snapshot_download)
    monkeypatch.setitem(sys.modules, "huggingface_hub", client)
    return made


def test_a_name_is_a_model(requests):
    assert paddle_ops.Predictor("hf://owner/linear")([[1, 0, 0]])[0].tolist() == [[1, 2]]
    assert paddle_ops.inspect("hf://owner/linear@v2/inference.pdmodel").parameters == 1
    config = paddle_ops.inference.Config("hf://owner/linear")
    assert paddle_ops.inference.create_predictor(config).get_input_names() == ["x"]
    assert requests == [("owner/linear", None), ("owner/linear", "v2"), ("owner/linear", None)]


@pytest.mark.parametrize(
    ("address", "kind"),
    [
        ("hf://owner/404", paddle_ops.MissingFileError),
        ("hf://owner/403", paddle_ops.UnavailableError),
        ("hf://owner", paddle_ops.InvalidArgumentError),
        ("hf://owner/linear/../other", paddle_ops.InvalidArgumentError),
    ],
)
def test_a_bad_name_is_an_error(requests, address, kind):
    with pytest.raises(kind, match=address):
        paddle_ops.Predictor(address)


def test_without_the_client_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(paddle_ops.UnavailableError, match="pip install huggingface_hub"):
        paddle_ops.Predictor("hf://owner/linear")


def test_the_command_takes_a_name(run_python, linear_folder, tmp_path):
    client = "def snapshot_download(repository, revision): return repository.split('/')[1]"
    (tmp_path / "huggingface_hub.py").write_text(client)
    script = """
    import sys, paddle_ops.__main__
    sys.argv[1:] = ["inspect", "hf://owner/linear"]
    paddle_ops.__main__.main()
    """
    assert "matmul_v2" in run_python(script)
