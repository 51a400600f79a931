"""Use the page of a leak that three tests show, one of which is named as the leak's box is."""
from browser import evaluate

seen = evaluate("r.html", """
  const article = document.querySelector("article");
  const commands = [...article.querySelectorAll(".command")];
  const seen = {commands: commands.map((each) => each.checkVisibility())};
  document.querySelector("select").value = "leak";
  document.querySelector("input[value=leak]").click();
  return {...seen, hidden: article.hidden};
""")
assert seen == {"commands": [False] * 3, "hidden": True}, seen
