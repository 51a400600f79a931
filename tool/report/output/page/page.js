"use strict";
const form = document.getElementById("filters");
const more = document.getElementById("more");
const articles = [...document.querySelectorAll("article")];
const pageSize = Number(document.querySelector("main").dataset.pageSize);
let limit = pageSize;

function show() {
  const words = form.querySelector("[type=search]").value.toLowerCase().split(/\s+/).filter(Boolean);
  const ticked = new Set([...form.querySelectorAll("input:checked")].map((box) => box.value));
  const test = form.querySelector("select")?.value;
  let matching = 0;
  for (const article of articles) {
    const matches =
      ticked.has(article.dataset.kind) &&
      ticked.has(article.dataset.status) &&
      (!test || [...article.querySelectorAll(".test")].some((name) => name.textContent === test)) &&
      words.every((word) => article.textContent.toLowerCase().includes(word));
    article.hidden = !matches || ++matching > limit;
  }
  more.hidden = matching <= limit;
  form.querySelector("output").value = `${Math.min(matching, limit)} of ${articles.length} shown`;
}

if (form) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    limit = pageSize;
    show();
  });
  more.addEventListener("click", () => {
    limit += pageSize;
    show();
  });
  // A site's link must reach its finding, whatever the filters hide.
  for (const link of document.querySelectorAll("#sites a"))
    link.addEventListener("click", () => {
      document.getElementById(link.hash.slice(1)).hidden = false;
    });
  show();
}

for (const flame of document.querySelectorAll(".flame"))
  flame.addEventListener("click", (event) => {
    flame.querySelector(".widened")?.classList.remove("widened");
    event.target.closest("button")?.parentElement.classList.add("widened");
  });
