"""The vLLM plug-in, which vLLM finds through two entry points. It has a part in each process:

    front end    `hooks` checks each request; `outputs` hides repeats, and logs and counts loops
    scheduler    `hooks` stops a loop
    workers      `processor` steers the logits

A logits processor alone would not do: it is not told the model when it checks a request, and can
end one only with an end token, which passes for a normal end.

The processes share nothing. Each compiles a request's settings and follows its tokens by itself,
and since they see the same tokens they find the same loops.
"""
