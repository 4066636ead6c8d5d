// What the lab says enters the page as text nodes alone: a chat model may say anything.

const [message, answer, suggestion, route, trace] = ["message", "answer", "suggestion", "route", "trace"].map(
  (id) => document.getElementById(id),
);
let pending;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// The skills' Markdown has only bold, code and fences.
function marked(text) {
  return text.split(/(```\w*\n[^`]*\n```|`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((part, at) => {
    if (at % 2 === 0) return part;
    if (part.startsWith("**")) return element("strong", part.slice(2, -2));
    return element("code", part.replace(/^```\w*\n|\n```$|`/g, ""));
  });
}

function stage({ name, status, elapsedMs, attributes }) {
  const details = Object.entries(attributes).map(([key, value]) => element("code", `${key}: ${value}`));
  return element("li", element("strong", name), ` ${status}, ${elapsedMs} ms`, ...details);
}

function show(text, how, steps = []) {
  answer.replaceChildren(...marked(text));
  route.textContent = how;
  trace.replaceChildren(...steps.map(stage));
  suggestion.value = steps.find((step) => step.name === "orchestration.suggest")?.attributes.question ?? "";
  suggestion.textContent = `Ask: ${suggestion.value}`;
  suggestion.hidden = !suggestion.value;
  for (const part of document.querySelectorAll(".reply")) part.hidden = false;
}

async function ask() {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  show("Asking…", "…");
  try {
    const response = await fetch("api/chatbot/chat", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ message: message.value }),
      signal,
    });
    const body = await response.json();
    const how = response.ok
      ? `${body.agentId}, by ${body.routingMethod}, confidence ${body.confidence}`
      : `HTTP ${response.status}, ${body.title}`;
    show(body.naturalLanguageAnswer ?? body.detail, how, body.trace.steps);
  } catch {
    if (!signal.aborted) show("The lab did not reply. Is `gaai lab` still running?", "No reply");
  }
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
suggestion.addEventListener("click", () => {
  message.value = suggestion.value;
  message.focus();
  ask();
});
