import json
import subprocess
import sys

MODEL = ("--model", "ollama:scripted")
TOTAL = "SELECT sum(price) AS total_price FROM items"
TRUE = "The total price is 0.60."


def test_ask_and_chat_share_a_conversation_that_runs_shows(cli, folder, plain, provider):
    (folder / "notes.csv").write_text("note\n\x1b[2Jwiped [red]\n")
    provider.will_answer(TOTAL, TRUE)
    asked = cli("ask", folder, "Total?", "--session", "costs", *MODEL, settings=plain)
    assert (asked.returncode, asked.stdout) == (0, f"{TRUE}\n")
    assert TOTAL in asked.stderr and "1 checked figure," in asked.stderr

    provider.will_answer("SELECT note FROM notes", "It says \x1b[2Jwiped.")
    provider.replies.append({"route": "out_of_scope"})
    typed = "Any notes?\n\nA poem, please\n"
    chat = cli("chat", folder, "--session", "costs", *MODEL, settings=plain, input=typed)
    assert TRUE in str(provider.requests[4]) and "Sorry" in chat.stdout
    assert "wiped [red]" in chat.stderr and "\x1b" not in chat.stdout + chat.stderr

    runs = [json.loads(line) for line in cli("runs", folder, "--jsonl").stdout.splitlines()]
    assert [run["events"][-1]["route"] for run in runs] == ["lookup", "lookup", "out_of_scope"]
    shown = cli("runs", folder, runs[0]["id"]).stdout
    assert all(part in shown for part in ("ollama:scripted", "temperature=0", TOTAL, "440 tokens"))


def test_ask_without_a_model_says_how_to_set_one(cli, folder):
    asked = cli("ask", folder, "Total?")
    assert asked.returncode == 1 and "ANALYTICS_AGENT_MODEL" in asked.stderr


def test_without_the_extra_ask_says_how_to_install_it(folder, settings):
    program = (
        "import sys; sys.modules['pydantic_ai'] = None\n"
        "from analytics_agent.cli import COMMANDS, build_app, main\n"
        "build_app(COMMANDS); main()"
    )
    command = [sys.executable, "-c", program, "ask", folder, "Total?"]
    asked = subprocess.run(command, env=settings.environment(), capture_output=True, text=True)
    assert asked.returncode == 1 and "[agent,web]" in asked.stderr
