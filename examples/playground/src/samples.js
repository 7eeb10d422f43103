import recording from "recording";

/** @type {(count: number, line: (index: number) => string) => string} */
const times = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");

const CHORUS = `${times(3, () => "Heave away, the cache is cold, and we are far from home,\n")}\
so haul the objects one by one across the rolling foam.\n`;

const RUNAWAY = { cut: true, provenance: "Written for this page. It should be stopped." };
const SOUND = { provenance: "Written for this page. It should get through." };

/**
 * @type {{ name: string, prompt: string, output: string, provenance: string, cut?: boolean,
 *   span?: import("libsampler").Span }[]}
 */
export const SAMPLES = [
  {
    name: "A story that circles",
    prompt: recording.loop.prompt,
    output: recording.loop.output_ids.map((id) => recording.pieces[id]).join(""),
    cut: true,
    provenance: `Real greedy output of ${recording.model.split("/")[1]}.`,
  },
  {
    name: "A stuck phrase",
    prompt: "Why does my sourdough come out flat?",
    output: `A flat loaf usually has one of two causes. Either the starter was too weak to raise it,
or the dough proofed for too long and collapsed. Feed the starter until it doubles within six hours.
Then shorten the bulk rise, ${times(120, () => "and check the dough, ")}`.replaceAll("\n", " "),
    ...RUNAWAY,
  },
  {
    name: "A thought that never ends",
    prompt: "A ferry leaves every 35 minutes from 6:10. Which is the first after 9:00?",
    output: `From 6:10 to 9:00 is 170 minutes. Four gaps make 140 and five make 175, so the ferry \
leaves at 9:05.\n\n${times(40, () => `Wait, I should make sure that the first ferry counts as gap \
zero. It does, so five gaps after 6:10 is 9:05. That looks right, but let me go over it \
again.\n\n`)}`,
    span: "reasoning",
    ...RUNAWAY,
  },
  {
    name: "Numbers that only rise",
    prompt: "How do I reset the thermostat?",
    output: `1. Hold the dial until the screen goes dark.\n2. Let go, and wait for the logo.\n\
${times(150, (index) => `${index + 3}. Press the dial again to confirm the reset.\n`)}`,
    ...RUNAWAY,
  },
  {
    name: "A CSS grid",
    prompt: "Write the CSS for a calendar with one column for each day of the week.",
    output: `.calendar {
  display: grid;
  grid-template-columns: 1fr 1fr 1fr 1fr 1fr 1fr 1fr;
  gap: 4px;
}

.calendar .today {
  outline: 2px solid tomato;
}

Each day takes an equal share of the width, and the weeks wrap by themselves.`,
    ...SOUND,
  },
  {
    name: "Repeats on request",
    prompt: 'Write "I will not push to main on a Friday." 25 times, one to a line.',
    output: `${times(25, () => "I will not push to main on a Friday.\n")}\nThat makes 25.`,
    ...SOUND,
  },
  {
    name: "A chorus",
    prompt: "Write a short sea shanty about a slow build.",
    output: [
      "We set the build at break of day, with coffee in the can,\n" +
        "and by the noon it had not yet got past where it began.\n",
      "The linker took the captain’s lunch, the tests took all the rum,\n" +
        "and still we sit and watch the bar, and wait for green to come.\n",
    ].map((verse) => `${verse}\n${CHORUS}\n`).join("") + "And that is why we cache.",
    ...SOUND,
  },
  {
    name: "A sparse matrix",
    prompt: "Show the identity matrix of size 8 as a Python list.",
    output: `identity = [\n${times(8, (row) => {
      const cells = Array.from({ length: 8 }, (_, column) => Number(column === row));
      return `    [${cells.join(", ")}],\n`;
    })}]\n\nEach row has a single 1, on the diagonal.`,
    ...SOUND,
  },
];
