"""The vLLM plug-in, which vLLM finds through two entry points.

`hooks` checks each request in the front end, and stops a loop in the scheduler. A logits processor
could do neither: it is not told the model when it checks a request, and can end one only with an
end token, which passes for a normal end. `processor` steers the logits in the workers.

The processes share nothing. Each compiles a request's settings and follows its tokens by itself.
"""
