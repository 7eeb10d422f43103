"""A loop is stopped upstream, hidden from the client, and never passed off as a normal end."""

import itertools
import json

import openai
from scripted import (
    DIE,
    DONE,
    OPENING,
    QUESTION,
    REPEAT,
    SOUND,
    SUSPECT,
    USAGE,
    Case,
    Script,
    call,
    choices_of,
    chunk,
    deltas,
    ending,
    endless,
    event,
    finishes_of,
    parse,
    stream,
    text_of,
    whole,
    words,
)

ANSWER = "The ferry is late."
WITH_USAGE = {"stream_options": {"include_usage": True}}


def looping_thought(key="reasoning_content", **headers):
    return Script(deltas(endless(), key), headers={"Content-Type": "text/event-stream", **headers})


class Loops(Case):
    def test_a_stream_is_cut(self):
        before = self.proxy.metric("libsampler_loops_total", action="stopped", kind="repeat")
        script = self.play(deltas(endless()))
        chunks, is_done = parse(self.send(stream=True, headers={"Authorization": "sk-9"}).read())
        self.assert_hung_up_on(script)
        self.assert_cut(text_of(chunks))
        self.assertEqual((finishes_of(chunks), is_done), (["length"], True))
        self.assertEqual({each["id"] for each in chunks}, {"first"})
        cause, usage = chunks[-1]["choices"][0]["libsampler"], chunks[-1]["usage"]
        self.assertEqual((cause["action"], cause["kind"]), ("stopped", "repeat"))
        self.assertTrue(usage["estimated"])
        self.assertGreater(usage["completion_tokens"], len(chunks))
        self.assertEqual(usage["total_tokens"], usage["prompt_tokens"] + usage["completion_tokens"])

        logged = self.proxy.event("loop")
        self.assertEqual(logged, logged | cause | {"id": "first"})
        self.assertTrue(logged["evidence"])
        self.assertNotRegex(json.dumps(logged), "timetable|harbour|sk-9")
        after = self.proxy.metric("libsampler_loops_total", action="stopped", kind="repeat")
        self.assertEqual(after, before + 1)

    def test_usage_comes_last_and_alone_for_a_client_that_asks(self):
        self.play(deltas(endless()))
        last = self.read_stream(**WITH_USAGE)[-1]
        self.assertEqual((last["choices"], last["usage"]["estimated"]), ([], True))
        self.proxy.event("loop")

    def test_a_whole_reply_is_cut(self):
        script = self.play(deltas(endless()))
        reply = self.ask()
        self.assert_hung_up_on(script)
        self.assert_cut(reply.choices[0].message.content)
        self.assertEqual((reply.choices[0].finish_reason, reply.usage.estimated), ("length", True))
        self.assertEqual(reply.choices[0].libsampler["span"], self.proxy.event("loop")["span"])

    def test_a_completion_is_cut(self):
        zeros = {"usage": dict.fromkeys(USAGE, 0)}  # as Ollama sends
        self.play(event({"choices": [{"index": 0, "text": piece}], **zeros}) for piece in endless())
        reply = self.client.completions.create(model="m", prompt="Once")
        choice = reply.choices[0]
        self.assertTrue(reply.usage.completion_tokens and reply.usage.estimated)
        self.assert_cut(choice.text)
        self.assertEqual(choice.finish_reason, "length")
        self.proxy.event("loop")

    def test_the_cut_does_not_depend_on_the_chunks(self):
        text, results = OPENING + REPEAT * 300, set()
        for size in (1, 5, 333, len(text)):
            self.play(deltas(text[at : at + size] for at in range(0, len(text), size)), ending())
            results.add(text_of(self.read_stream()))
            self.proxy.event("loop")
        self.assertEqual(len(results), 1)
        self.assert_cut(results.pop())

    def test_a_reply_that_came_whole_loses_its_repeats(self):
        choice = {"index": 0, "message": {"content": OPENING + REPEAT * 300}}
        self.play(whole({"choices": [choice | {"finish_reason": "stop"}], "usage": USAGE}))
        reply = self.ask(extra_body={"best_of": 2})
        self.assert_cut(reply.choices[0].message.content)
        self.assertEqual((reply.choices[0].finish_reason, reply.usage.to_dict()), ("length", USAGE))
        self.proxy.event("loop")

    def test_a_reply_that_came_whole_keeps_the_answer_after_a_looping_thought(self):
        message = {"reasoning": OPENING + REPEAT * 300, "content": ANSWER}
        self.play(whole({"choices": [{"message": message, "finish_reason": "stop"}]}))
        self.assertEqual(self.ask(extra_body={"best_of": 2}).choices[0].message.content, ANSWER)
        self.assertEqual(self.proxy.event("loop")["action"], "watched")

    def test_repeats_that_reach_the_length_limit_stay_hidden(self):
        self.play(stream(SUSPECT, "length"))
        chunks = self.read_stream(**WITH_USAGE)
        self.assert_cut(text_of(chunks))
        self.assertEqual((finishes_of(chunks), chunks[-1]["usage"]), (["length"], USAGE))
        self.proxy.event("loop")

    def test_one_choice_is_cut_while_another_goes_on(self):
        long_text = " ".join(f"{word}{number * 7919 % 1009}" for number, word in enumerate(SOUND))
        second = itertools.chain(deltas(long_text, index=1), [chunk(finish="stop", index=1)])
        first = deltas(endless())
        script = self.play(itertools.chain.from_iterable(zip(first, second, strict=False)), first)
        chunks = self.read_stream(n=2)
        self.assert_hung_up_on(script)
        self.assert_cut(text_of(chunks))
        self.assertEqual(text_of(chunks, index=1), long_text)
        self.assertEqual((finishes_of(chunks), finishes_of(chunks, 1)), (["length"], ["stop"]))
        self.assertEqual(self.proxy.event("loop")["choice"], 0)

    def test_a_choice_that_starts_late_is_waited_for(self):
        late = [*deltas(words(SOUND), index=1), chunk(finish="stop", index=1), DONE]
        self.play(deltas(itertools.islice(endless(), 3000)), late)
        choices = self.ask(n=2).choices
        self.assertEqual([each.finish_reason for each in choices], ["length", "stop"])
        self.assertEqual(choices[1].message.content, SOUND)
        self.proxy.event("loop")

    def test_choices_that_share_a_chunk_are_cut_apart(self):
        def both(piece, other, finish=None):
            sound = {"index": 1, "delta": {"content": other}, "finish_reason": finish}
            return event({"choices": [{"index": 0, "delta": {"content": piece}}, sound]})

        pieces = zip(endless(), list(SOUND) + [""] * 3000, strict=False)
        self.play(itertools.starmap(both, pieces), [both("", "", "stop")])
        choices = self.ask(n=2).choices
        self.assert_cut(choices[0].message.content)
        self.assertEqual((choices[1].message.content, choices[1].finish_reason), (SOUND, "stop"))
        self.proxy.event("loop")


class ToolCalls(Case):
    def test_identical_parallel_calls_are_one_loop(self):
        arguments = '{"city": "Gdynia", "unit": "celsius"}'
        for in_pieces in (False, True):
            self.play(
                each
                for index in itertools.count()
                for each in (
                    [call(index, "weather"), *(call(index, None, x) for x in words(arguments))]
                    if in_pieces
                    else [call(index, "weather", arguments)]
                )
            )
            choice = self.ask().choices[0]
            calls = [each.function.arguments for each in choice.message.tool_calls]
            self.assertIn(calls, [[arguments] * count for count in (1, 2, 3)])
            self.assertEqual(choice.finish_reason, "length")
            self.assertEqual(self.proxy.event("loop")["span"], "tool_call")

    def test_a_cut_call_is_never_complete(self):
        def script():
            pieces = endless('{"text": "' + OPENING)
            return [call(0, "look", "{}"), call(1, "write")], (call(1, None, x) for x in pieces)

        self.play(*script())
        choice = self.ask().choices[0]
        names = [each.function.name for each in choice.message.tool_calls]
        self.assertEqual((names, choice.finish_reason), (["look"], "length"))
        self.play(*script())
        self.assertEqual(finishes_of(self.read_stream()), ["length"])
        self.play([call(0, "write", json.dumps({"text": REPEAT * 300}))], ending("tool_calls"))
        chunks = self.read_stream()
        self.assertEqual([each["delta"] for each in choices_of(chunks) if each["delta"]], [])
        self.assertEqual(finishes_of(chunks), ["length"])
        for _ in range(3):
            self.proxy.event("loop")


class Thoughts(Case):
    def test_the_answer_follows_a_looping_thought(self):
        for key, headers, flag in [
            ("reasoning_content", {"Server": "llama.cpp"}, "content"),
            ("reasoning", {}, True),
        ]:
            first = self.play(looping_thought(key, **headers))
            second = self.play(stream(ANSWER, id="the second"))
            chunks = self.read_stream(max_tokens=5000, **WITH_USAGE)
            self.assert_hung_up_on(first)
            self.assert_cut(text_of(chunks, key))
            self.assertEqual((text_of(chunks), finishes_of(chunks)), (ANSWER, ["stop"]))
            self.assertEqual({(each["id"], each["created"]) for each in chunks}, {("first", 5)})
            self.assertEqual(choices_of(chunks)[-1]["libsampler"]["action"], "closed_thought")
            self.assertEqual([each for each in chunks if each.get("usage")], chunks[-1:])
            self.assertGreater(chunks[-1]["usage"]["completion_tokens"], USAGE["completion_tokens"])
            self.assertEqual(self.proxy.event("loop")["action"], "closed_thought")

            *question, last = second.asked["messages"]
            self.assertEqual((question, last["role"], last["content"]), (QUESTION, "assistant", ""))
            self.assertTrue(last[key].startswith(text_of(chunks, key).rstrip()))
            self.assertLessEqual(last[key].count("timetable"), 3)
            self.assertEqual(second.asked["continue_final_message"], flag)
            self.assertIn(second.asked["max_tokens"], range(4900, 5000))

    def test_a_whole_reply_gets_the_call_that_follows(self):
        self.play(looping_thought())
        self.play([call(0, "look", "{}")], ending("tool_calls"))
        choice = self.ask().choices[0]
        self.assert_cut(choice.message.reasoning_content)
        self.assertEqual((len(choice.message.tool_calls), choice.finish_reason), (1, "tool_calls"))
        self.proxy.event("loop")

    def test_without_an_answer_the_cut_stands(self):
        for sequel, events in [
            (whole({"error": "cannot continue"}, 400), ["upstream_failure", "loop"]),
            (Script(stream("\n")), ["loop"]),
            (Script(deltas(endless())), ["loop", "loop"]),
            (looping_thought(), ["loop", "loop"]),
        ]:
            self.play(looping_thought())
            self.play(sequel)
            chunks = self.read_stream()
            self.assertEqual(finishes_of(chunks), ["length"])
            self.assertEqual(choices_of(chunks)[-1]["libsampler"]["action"], "stopped")
            for name in events:
                self.proxy.event(name)

    def test_an_answer_that_breaks_off_is_an_error(self):
        self.play(looping_thought())
        self.play(deltas(words(ANSWER)), [DIE])
        with self.assertRaisesRegex(openai.APIError, "broke off"):
            self.read_stream()
        self.proxy.event("loop")
        self.proxy.event("upstream_failure")

    def test_a_spent_limit_leaves_no_second_attempt(self):
        self.play(looping_thought())
        self.assertEqual(finishes_of(self.read_stream(max_tokens=10)), ["length"])
        self.assertEqual(self.proxy.event("loop")["action"], "stopped")


class Retrying(Case):
    flags = ("--retry", "--log-text")

    def test_a_whole_reply_is_asked_for_again(self):
        self.play(deltas(endless()))
        second = self.play(stream(SOUND, id="the second"))
        reply = self.ask(temperature=0, top_p=0.1)
        choice = reply.choices[0]
        self.assertEqual((choice.message.content, choice.finish_reason), (SOUND, "stop"))
        self.assertEqual((reply.id, choice.libsampler["action"]), ("first", "retried"))
        self.assertEqual((second.asked["temperature"], second.asked.get("top_p")), (1, None))
        self.assertIn("timetable", self.proxy.event("loop")["text"])

    def test_only_once(self):
        self.play(deltas(endless()))
        self.play(deltas(endless()))
        choice = self.ask().choices[0]
        self.assert_cut(choice.message.content)
        self.assertEqual(choice.finish_reason, "length")
        actions = [self.proxy.event("loop")["action"] for _ in range(2)]
        self.assertEqual(actions, ["retried", "stopped"])

    def test_not_once_text_has_been_sent(self):
        self.play(deltas(endless()))
        self.assertEqual(finishes_of(self.read_stream()), ["length"])
        self.proxy.event("loop")
