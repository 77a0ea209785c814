"""A Bureau worker for the role `counter`. It needs NATS_URL and BUREAU_NATS_SEED."""

import asyncio
import json
import os
import sys
import uuid

import nats

ROLE = "counter"


async def count_words(text):
    return {"words": len(text.split())}


# By name, version and the contract that the code was written for. A task with another is handed back and logged.
SKILLS = {("words.count@1.0.0", "14eca04b7aac37e4"): count_words}


class Refused(Exception):
    pass


async def ask(nc, request):
    """Every request is safe to repeat, so repeat it until a gateway answers."""
    while True:
        try:
            reply = json.loads((await nc.request(f"bureau.work.{ROLE}", json.dumps(request).encode(), timeout=3)).data)
            if "parts" in reply:
                raise Refused("This worker takes no input large enough to come in parts")
            if reply["ok"]:
                return reply["value"]
            if not reply["error"]["retryable"]:
                raise Refused(reply["error"]["message"])
        except nats.errors.Error:
            pass
        await asyncio.sleep(0.25)


async def attempt(skill, given, seconds):
    try:
        return {"success": True, "output": await asyncio.wait_for(skill(**given), seconds)}
    except Exception as error:
        code = "TIMEOUT" if isinstance(error, asyncio.TimeoutError) else "SKILL_FAILED"
        return {"success": False, "error": {"code": code, "message": str(error), "retryable": True}}


async def handle(nc, message, lease_seconds):
    """Returns the gateway's last instruction."""
    task = json.loads(message.data)
    of_task = {key: task[key] for key in ("runId", "step", "attempt", "token")} | {"nonce": uuid.uuid4().hex}
    skill = SKILLS.get((task["skill"], task.get("contract")))
    if task["format"] != 1 or not skill:
        print(f"No code for {task['skill']} with the contract {task.get('contract')}", file=sys.stderr)
        return await ask(nc, {**of_task, "op": "defer"})
    claim = {**of_task, "op": "claim", "taskSeq": message.metadata.sequence.stream, "delivery": message.metadata.num_delivered}
    reply = await ask(nc, {**claim, "withInput": True})
    if reply["instruction"] != "proceed":
        return reply
    work = asyncio.create_task(attempt(skill, reply["input"], task["timeoutMs"] / 1000))
    while not (await asyncio.wait([work], timeout=1))[0]:
        await message.in_progress()
        try:
            reply = await asyncio.wait_for(ask(nc, claim), None if task["effect"] == "none" else max(lease_seconds - 1, 0.5))
        except asyncio.TimeoutError:
            reply = {"instruction": "superseded"}  # The lease has lapsed, so another worker may have the task.
        if reply["instruction"] != "proceed":
            work.cancel()
            return reply
    return await ask(nc, {**of_task, "op": "result", "result": work.result()})


async def announce(nc, presence):
    while True:
        await ask(nc, presence)
        await asyncio.sleep(2)


async def serve(nc, lease_seconds):
    queue = await nc.jetstream().pull_subscribe_bind(ROLE, stream="TASKS")
    while True:
        try:
            [message] = await queue.fetch(1, timeout=3)
        except (asyncio.TimeoutError, nats.errors.Error):
            await asyncio.sleep(0.1)
            continue
        try:
            if (await handle(nc, message, lease_seconds))["instruction"] != "superseded":
                await message.ack()
        except Refused:
            await message.ack()


async def main():
    nc = await nats.connect(os.environ["NATS_URL"], nkeys_seed_str=os.environ["BUREAU_NATS_SEED"], max_reconnect_attempts=-1)
    presence = {"op": "presence", "worker": uuid.uuid4().hex}
    settings = await ask(nc, presence)
    await asyncio.gather(announce(nc, presence), serve(nc, settings["ackWaitMs"] / 1000))


asyncio.run(main())
