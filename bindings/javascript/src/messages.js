// Reads chat messages as OpenAI's, Anthropic's and the AI SDK's clients write them.
import { SamplerError } from "./error.js";

/** @typedef {[span: import("./types.js").Span, text: string]} Part */

/** @type {Map<unknown, number>} sampler_role */
const ROLES = new Map(
  Object.entries({ user: 0, assistant: 1, system: 2, developer: 2, tool: 3, function: 3 }),
);

/**
 * Each message's role and parts. Calls' ids are left out, since they are new every time.
 * @param {readonly import("./types.js").Message[]} messages
 * @returns {[role: number, parts: Part[]][]}
 */
export function readMessages(messages) {
  if (!Array.isArray(messages)) throw new SamplerError("argument", "messages must be an array");
  return messages.flatMap((message, index) => {
    const role = ROLES.get(message?.role);
    if (role === undefined) {
      const known = [...ROLES.keys()].join(", ");
      throw new SamplerError("argument", `messages[${index}].role must be one of ${known}`);
    }
    // Anthropic's clients send a call's result inside a user's message.
    const content = [message.content ?? []].flat();
    const results = content.filter((part) => part?.type === "tool_result");
    /** @type {Part[]} */
    const parts = [
      ...partsOf("reasoning", message.reasoning_content ?? message.reasoning),
      ...readContent(content.filter((part) => part?.type !== "tool_result")),
      ...[message.tool_calls ?? message.function_call ?? []].flat().flatMap(readCall),
    ];
    const own = parts.length > 0 || results.length === 0 ? [[role, parts]] : [];
    const tools = results.map((result) => [ROLES.get("tool"), readContent(result.content)]);
    return /** @type {[number, Part[]][]} */ ([...tools, ...own]);
  });
}

/** @type {(span: Part[0], ...values: unknown[]) => Part[]} */
const partsOf = (span, ...values) =>
  values
    .filter((value) => value != null)
    .map((value) => [span, typeof value === "string" ? value : JSON.stringify(value)]);

/** @type {(call: any) => Part[]} */
const readCall = (call) => {
  const { name, toolName, arguments: text, input, args } = call.function ?? call.custom ?? call;
  return partsOf("tool_call", name ?? toolName, text ?? input ?? args);
};

/** @type {(content: any) => Part[]} */
const readContent = (content) =>
  [content ?? []].flat().flatMap((part) => {
    switch (part?.type) {
      case undefined:
        return partsOf("answer", part);
      case "thinking":
      case "reasoning":
        return partsOf("reasoning", part.thinking ?? part.text);
      case "tool_use":
      case "tool-call":
        return readCall(part);
      case "tool-result":
        return partsOf("answer", part.output?.value ?? part.output ?? part.result);
      default: // an image or a file has no text
        return partsOf("answer", part.text);
    }
  });
