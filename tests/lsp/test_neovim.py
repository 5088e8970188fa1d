"""Real Neovim, with the set-up that the manual gives."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import fenced, needs

SESSION = """
local function wait(done) assert(vim.wait(20000, done, 10), "timed out") end
local seen = {}
vim.cmd.edit("draft.md")
wait(function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
seen.marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
seen.rule = found.code

local function keys(typed) vim.api.nvim_input(typed) end
local function finish(ok, problem)
  io.stdout:write(vim.json.encode(ok and seen or { problem = problem }))
  vim.cmd("qa!")
end
local function once(done, next_step)
  if done() then
    local ok, problem = pcall(next_step)
    if not ok then finish(false, problem) end
  else
    vim.defer_fn(function() once(done, next_step) end, 10)
  end
end

vim.defer_fn(function() finish(false, { vim.fn.mode(1), vim.fn.getline(1, "$"), vim.fn.execute("messages") }) end, 15000)
keys("Go😀 LIT-redundancy<C-x><C-o>")
once(function() return vim.fn.getline("."):find("251") end, function()
  keys("<Esc>")
  once(function() return vim.fn.mode() == "n" end, function()
    seen.completed = vim.fn.getline(".")
    keys("<C-]>")
    once(function() return vim.fn.expand("%:t") ~= "draft.md" end, function()
      seen.followed = vim.fn.expand("%:t")
      finish(true)
    end)
  end)
end)
"""


@needs("Neovim", shutil.which("nvim"))
def test_a_diagnostic_a_completion_and_a_link(example, tmp_path):
    example.write({"draft.md": "é😀 [[gone]]\n"})
    (tmp_path / "init.lua").write_text(fenced("editors.md", "lua")[0], "utf-8")
    (tmp_path / "session.lua").write_text(SESSION, "utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        ["nvim", "--headless", "-n", "-u", tmp_path / "init.lua", "-S", tmp_path / "session.lua"],
        cwd=example.root,
        env=os.environ | {"PATH": path, "HOME": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=40,
    )
    assert json.loads(result.stdout) == {
        "marked": "[[gone]]",
        "rule": "unwritten-note",
        "completed": "😀 LIT-251",
        "followed": "LIT-251.md",
    }
