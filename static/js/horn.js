// The alarm sound. A silence holds for this browser's tabs, until there is a new reason to sound.

const SILENCED = "stoveops_silenced";
const REPEAT_MS = 3000;
const BEEP_SECONDS = 0.15;
const VOLUME = 0.2;
// By the tone of the most urgent alarm.
const PATTERNS = { alarm: { beeps: 3, hertz: 880 }, warning: { beeps: 2, hertz: 660 }, action: { beeps: 1, hertz: 520 } };

const silence = document.getElementById("alarm-silence");
const unmute = document.getElementById("alarm-unmute");
let reasons = [];
let pattern;
let audio;
let timer;

export function sound(newReasons, tones) {
  reasons = newReasons;
  pattern = PATTERNS[tones.find((tone) => tone in PATTERNS) ?? "alarm"];
  update();
}

function update() {
  const silenced = localStorage.getItem(SILENCED)?.split(" ") ?? [];
  const sounding = reasons.some((reason) => !silenced.includes(reason));
  if (sounding && !audio) {
    audio = new AudioContext();
    audio.addEventListener("statechange", update);
  }
  silence.disabled = !sounding;
  // A browser keeps a page mute until someone has touched it.
  unmute.hidden = !sounding || audio.state === "running";
  if (sounding && !timer) {
    timer = setInterval(play, REPEAT_MS);
    play();
  } else if (!sounding) {
    timer = clearInterval(timer);
  }
}

function play() {
  if (audio.state !== "running") return;
  for (let beep = 0; beep < pattern.beeps; beep++) {
    const tone = new OscillatorNode(audio, { type: "square", frequency: pattern.hertz });
    const start = audio.currentTime + 2 * beep * BEEP_SECONDS;
    tone.connect(new GainNode(audio, { gain: VOLUME })).connect(audio.destination);
    tone.start(start);
    tone.stop(start + BEEP_SECONDS);
  }
}

silence.addEventListener("click", () => {
  localStorage.setItem(SILENCED, reasons.join(" "));
  update();
});
addEventListener("storage", update);
for (const touch of ["click", "keyup"]) addEventListener(touch, () => audio?.resume());
