import json

from hardwon.engine.toolchains.read import read_output


def records(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def tool_results(folder):
    for path in folder.glob("*.jsonl"):
        for record in records(path):
            content = (record.get("message") or {}).get("content")
            for block in content if isinstance(content, list) else ():
                if block.get("type") == "tool_result":
                    yield block["tool_use_id"], block["content"]


def test_failed_runs_are_told_from_their_output_alone(public_data):
    runs = records(public_data / "verdicts.jsonl")
    read_as_failed = [run["failed"] for run in runs if read_output(run["output"]).verdict == "failed"]
    assert sum(read_as_failed) / len(read_as_failed) >= 0.99
    assert sum(read_as_failed) / sum(run["failed"] for run in runs) >= 0.95


def test_failures_behind_a_pipe_read_as_failed(public_data):
    hidden = [record["id"] for record in records(public_data / "hidden-failures.jsonl")]
    outputs = dict(tool_results(public_data / "public-transcripts" / "claude-code"))
    assert sum(read_output(outputs[call]).verdict == "failed" for call in hidden) / len(hidden) >= 0.95
