"""Takes `agy -p`'s arguments, and plays the turn on the engine in Google's SDK, which loads no hooks.json."""

import argparse
import asyncio
import os

from google.antigravity import Agent, GeminiAPIEndpoint, LocalAgentConfig, ModelTarget
from google.antigravity.hooks import policy


async def play(prompt, workspace):
    endpoint = GeminiAPIEndpoint(base_url=os.environ["GOOGLE_GEMINI_BASE_URL"], api_key=os.environ["GEMINI_API_KEY"])
    model = ModelTarget(name="scripted", endpoint=endpoint)
    async with Agent(LocalAgentConfig(model=model, workspaces=[workspace], policies=[policy.allow_all()])) as agent:
        print(await (await agent.chat(prompt)).text())


parser = argparse.ArgumentParser()
parser.add_argument("--version", action="version", version="1.2.4")
parser.add_argument("-p", dest="prompt")
parser.add_argument("--add-dir", dest="workspace")
given, _ = parser.parse_known_args()
asyncio.run(play(given.prompt, given.workspace))
