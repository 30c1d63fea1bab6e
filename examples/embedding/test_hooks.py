import json
import subprocess


def test_deploys_are_blocked():
    steps = '{ shell = "echo deploy-prod", expect = "blocked" }'
    tests = f'runtimes = ["claude"]\n[[test]]\nname = "deploys"\nsteps = [{steps}]'
    command = ["agent-hook-probe", "test", "-", "--project", ".", "--json"]
    run = subprocess.run(command, input=tests, capture_output=True, text=True, check=False)
    assert json.loads(run.stdout)["result"] == "PASS", run.stdout
