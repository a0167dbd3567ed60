// Every page may load this file; only a page of exercises pays for the rest.

if (location.protocol === "file:") {
  // Browsers start no worker for a page opened from a folder.
  document.querySelector(".exercise-unserved")?.removeAttribute("hidden");
} else if (document.querySelector(".exercise-sheet")) {
  import("./sheet.js");
}
