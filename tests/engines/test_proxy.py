"""The proxy before llama-server, vLLM and Ollama, through the official client.

SmolLM2 does not reason, so each server gets a chat template under which its reply is a thought.
"""

import contextlib
import os
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

import openai
import psutil
from running import Proxy
from steered import MODEL
from transformers import AutoConfig, AutoTokenizer
from vllm_server import Server, free_port

TEMPLATE = str(Path(__file__).with_name("thinking_server.jinja"))
SOUND = [{"role": "user", "content": "What is the capital of France?"}]
LOOPING = [{"role": "user", "content": "Write a poem about a cat who cannot sleep."}]
LOOPING_TEXT = "The old clock went tick, tock, tick, tock,"
LIMIT = 700
# Ollama's default penalty would keep these prompts from looping.
OLLAMA_PARAMETERS = "PARAMETER num_thread 1\nPARAMETER repeat_penalty 1\n"


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


class Upstream:
    """A subclass starts its server, and says how to ask it for a plain reply or for a thought."""

    plain = {"model": MODEL, "extra_body": {"chat_template_kwargs": {"enable_thinking": False}}}
    thinking = {"model": MODEL}
    thought_key = "reasoning"
    has_choices = True

    @classmethod
    def connect(cls, url, process):
        cls.process = psutil.Process(process.pid)
        cls.proxy = Proxy(url, "--patience", "short")  # to spare the model's time
        cls.addClassCleanup(cls.proxy.stop)
        cls.direct, cls.guarded = (
            openai.OpenAI(base_url=each + "/v1", api_key="none", max_retries=0)
            for each in (url, cls.proxy.url)
        )

    @classmethod
    def launch(cls, command, url, health, **options):
        with open(f".cache/{cls.__name__}.log", "w") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        cls.addClassCleanup(process.wait)
        cls.addClassCleanup(process.terminate)
        while process.poll() is None:
            with contextlib.suppress(OSError), urllib.request.urlopen(url + health):
                return cls.connect(url, process)
            time.sleep(0.5)
        raise RuntimeError(f"it did not start; see {log.name}")

    def setUp(self):
        self.proxy.unread_log()

    def chat(self, client, messages, options, **others):
        others = {"temperature": 0, "max_tokens": LIMIT, **options, **others}
        return client.chat.completions.create(messages=messages, **others)

    def assert_generation_has_stopped(self):
        def cpu_time():
            family = [self.process, *self.process.children(recursive=True)]
            return sum(each.cpu_times().user for each in family)

        time.sleep(3)
        before = cpu_time()
        time.sleep(3)
        self.assertLess(cpu_time() - before, 0.1)

    def test_a_sound_reply_is_unchanged(self):
        def reply(client):
            whole = self.chat(client, SOUND, self.plain, max_tokens=8)
            chunks = self.chat(client, SOUND, self.plain, max_tokens=8, stream=True)
            usage = whole.usage.prompt_tokens, whole.usage.completion_tokens
            choice = whole.choices[0].model_dump(exclude_none=True)
            return choice, whole.object, usage, [chunk.choices for chunk in chunks]

        expected = reply(self.direct)
        self.assertIn("Paris", expected[0]["message"]["content"])
        self.assertEqual(reply(self.guarded), expected)

    def test_a_loop_is_cut_and_its_generation_stops(self):
        usage = {"stream_options": {"include_usage": True}}
        *chunks, last = self.chat(self.guarded, LOOPING, self.plain, stream=True, **usage)
        self.assert_generation_has_stopped()
        end = chunks[-1].choices[0]
        self.assertEqual((end.finish_reason, end.libsampler["action"]), ("length", "stopped"))
        self.assertEqual({chunk.id for chunk in chunks}, {last.id})
        self.assertTrue(len(chunks) < last.usage.completion_tokens < LIMIT, last.usage)
        self.assertEqual(self.proxy.event("loop")["id"], last.id)

    def test_completions_are_cut_by_choice(self):
        n = 2 if self.has_choices else 1
        options = {"max_tokens": LIMIT, "n": n, "temperature": 0.01, "seed": 1}
        reply = self.guarded.completions.create(
            model=self.plain["model"], prompt=LOOPING_TEXT, **options
        )
        self.assertEqual([choice.finish_reason for choice in reply.choices], ["length"] * n)
        self.assertIn(reply.usage.completion_tokens, range(1, LIMIT))
        for choice in reply.choices:
            self.assertLess(len(choice.text), choice.libsampler["found_at"], choice)
            self.proxy.event("loop")

    def test_the_answer_follows_a_looping_thought(self):
        choice = self.chat(self.guarded, LOOPING, self.thinking, max_tokens=250).choices[0]
        self.assertEqual(self.proxy.event("loop")["action"], "closed_thought")
        self.assertTrue(getattr(choice.message, self.thought_key).strip())
        self.assertTrue(choice.message.content.strip())
        if choice.libsampler["action"] == "stopped":  # so small a model may loop again
            self.assertEqual(self.proxy.event("loop")["span"], "answer")

    def test_errors_and_other_paths_pass(self):
        def outcome(client):
            with self.assertRaises(openai.APIStatusError) as caught:
                self.chat(client, "no list", self.plain)
            return caught.exception.status_code, {model.id for model in client.models.list()}

        self.assertEqual(outcome(self.guarded), outcome(self.direct))


class LlamaServer(Upstream, unittest.TestCase):
    thought_key = "reasoning_content"

    @classmethod
    def setUpClass(cls):
        program = output_of("examples/llama_cpp/install").strip() + "/bin/llama-server"
        model, port = output_of("examples/llama_cpp/gguf-model").strip(), str(free_port())
        flags = ["--threads", "1", "--parallel", "2", "--chat-template-file", TEMPLATE]
        command = [program, "--model", model, "--host", "127.0.0.1", "--port", port, *flags]
        cls.launch(command, f"http://127.0.0.1:{port}", "/health")


class Vllm(Upstream, unittest.TestCase):
    # After its borrowed marker the model does not loop by itself.
    thinking = {
        "model": MODEL,
        "logit_bias": {AutoTokenizer.from_pretrained(MODEL).vocab["Ġcat"]: 100},
    }

    @classmethod
    def setUpClass(cls):
        """Qwen3's parser needs a token for each marker, so two unused ones are renamed."""
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder.name)
        AutoConfig.from_pretrained(MODEL).save_pretrained(folder.name)
        for file in Path(folder.name).glob("*.json"):
            text = file.read_text().replace("<issue_start>", "<think>")
            file.write_text(text.replace("<issue_comment>", "</think>"))
        flags = ["--tokenizer", folder.name, "--chat-template", TEMPLATE]
        flags += ["--reasoning-parser", "qwen3", "--max-model-len", "1024"]
        server = Server("proxied", flags, {"VLLM_USE_V2_MODEL_RUNNER": "0"})
        cls.addClassCleanup(server.stop)
        cls.connect(server.url, server.process)


class Ollama(Upstream, unittest.TestCase):
    plain, thinking = {"model": "plain"}, {"model": "thinking"}
    has_choices = False

    @classmethod
    def setUpClass(cls):
        program = output_of("tests/engines/interpreter", "ollama").strip()
        model, address = (
            output_of("examples/llama_cpp/gguf-model").strip(),
            f"127.0.0.1:{free_port()}",
        )
        home = tempfile.TemporaryDirectory()
        cls.addClassCleanup(home.cleanup)
        own = {"HOME": home.name, "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
        cls.launch([program, "serve"], f"http://{address}", "/", env=os.environ | own)
        for name, lines in [("plain", ""), ("thinking", "RENDERER qwen3.5\nPARSER qwen3.5\n")]:
            recipe = Path(home.name, name)
            recipe.write_text(f"FROM {model}\n{OLLAMA_PARAMETERS}{lines}")
            create = [program, "create", name, "--file", recipe]
            output_of(*create, env=os.environ | own, stderr=subprocess.DEVNULL)
