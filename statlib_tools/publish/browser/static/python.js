// The page's handle on the worker. Python starts at the first run, and again after a stop.

let worker, abandon;

// Resolves to {result}, or to {failure: "load" | "run" | "stopped", detail}.
export function run(job, onProgress) {
  worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  return new Promise((resolve) => {
    abandon = (outcome) => {
      worker?.terminate();
      worker = undefined;
      resolve(outcome);
    };
    worker.onerror = (error) => abandon({ failure: "load", detail: error.message });
    worker.onmessage = ({ data }) => {
      if (data.stage) onProgress(data);
      else if (data.result) resolve(data);
      else abandon(data);
    };
    worker.postMessage(job);
  });
}

// Interrupting Python gently takes headers that a static host does not send, so end the worker.
export function stop() {
  abandon?.({ failure: "stopped" });
}
