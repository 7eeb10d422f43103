import type { Settings } from "../generated/settings.js";

export type { Settings };

declare global {
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}

export type ErrorCode =
  | "argument"
  | "setting"
  | "token"
  | "nan"
  | "no_candidates"
  | "finished"
  | "memory"
  | "limit"
  | "snapshot"
  | "custom_stage"
  | "build";

export type Tokens = ArrayLike<number | bigint>;
export type Span = "answer" | "reasoning" | "tool_call";
export type Finish = "end_token" | "stop_string" | "length" | "loop";

export interface VocabOptions {
  /** Each token's bytes, which text and stop strings need. */
  pieces?: readonly (string | Uint8Array)[];
  /** How the pieces are written: as they are, with `Ġ` for a space, or with `▁` and `<0x0A>`. */
  format?: "bytes" | "byte_level" | "sentencepiece";
  /** By default, the number of pieces. A row's further columns are never drawn. */
  size?: number;
  /** `eos_token_id` in generation_config.json. */
  endTokens?: Tokens;
  /** The pieces that are spellings, such as `<|im_start|>`, and are left out of the text. */
  specialTokens?: Tokens;
}

/** A server's sources of settings, from the lowest to the highest. */
export interface Layers {
  /** Whose defaults and order apply if no layer sets `dialect`, such as `"openai"`. */
  defaultDialect?: string;
  /** `model_type` in the model's config.json. */
  family?: string;
  /** A whole generation_config.json. */
  model?: object | string;
  /** The server's flags, and its `ceilings` on what a request may ask for. */
  operator?: Settings | string;
  /** A whole request body. A key that only looks like a setting becomes a warning. */
  request?: object | string;
}

/** The model's logits for one position. */
export type Row =
  | ArrayLike<number>
  | {
      logits: ArrayLike<number>;
      /** What a `Uint16Array` holds the bits of. */
      dtype?: "f32" | "f16" | "bf16";
      /** Token `t` is allowed if bit `t % 32` of word `t / 32` is set, as in xgrammar. */
      mask?: Uint32Array | Int32Array;
    };

/** Text that is safe to show, all in one span and without its markers. */
export interface Delta {
  span: Span;
  /** A sampler's tells one tool call from the next. */
  spanIndex?: number;
  text: string;
}

export interface Step {
  /** The token that was drawn and accepted. */
  token: number;
  /** There are none while text is held back. */
  deltas: Delta[];
  finish: Finish | null;
}

export interface Inspection {
  token: number;
  /** The final distribution, by id. */
  probabilities: Float32Array;
  /** How many candidates each stage left. */
  stages: { name: string; kept: number }[];
}

/** How the output repeats; then reasons for calling that a loop; then reasons against. */
export type Evidence =
  | ("verbatim" | "numbered" | "phrases" | "blanks")
  | ("score" | "length" | "rare_words" | "mixed_scripts")
  | ("few_copies" | "uses_prompt" | "asked_for" | "patience" | "changing");

/** A sampler counts in tokens of the output, and a text detector in UTF-8 bytes of the reply. */
export interface Loop {
  kind: "repeat" | "paraphrase" | "word_salad" | "garbage";
  span: Span;
  /** Where the first copy begins. */
  start: number;
  period: number;
  /** Whole copies. */
  count: number;
  /** Cut the output to this length to keep one copy. */
  keep: number;
  /** The output's length when the loop was found. */
  foundAt: number;
  /** False if the copies differ, and then `start`, `period` and `count` are estimates. */
  exact: boolean;
  evidence: Evidence[];
}

/** A chat message, as OpenAI's, Anthropic's or the AI SDK's clients write it. */
export interface Message {
  role: string;
  content?: string | readonly object[] | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  tool_calls?: readonly object[] | null;
}

export interface DetectorOptions {
  /** The conversation, without which repetition that was asked for looks like a loop. */
  messages?: readonly Message[];
  /** `short` is for transcripts and other brief outputs, and `long` for bulk data. */
  patience?: "normal" | "short" | "long";
  /**
   * `hide`, the default, holds back what may be a loop's repeats, and stops at a loop. `stop` holds
   * nothing back. `report` only lists the loops.
   */
  onLoop?: "hide" | "stop" | "report";
}
