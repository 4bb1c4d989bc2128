-- Plays the scenario that $SCENARIO names, and exits with 1 if it fails.
local here = vim.env.REPO .. "/test/nvim/testdata/"
local user = dofile(here .. "user.lua")
local scenario
for name in vim.fs.dir(here .. "scenarios") do
  scenario = scenario or loadfile(here .. "scenarios/" .. name)(user)[vim.env.SCENARIO]
end

-- A coroutine leaves Neovim's own loop running, so keys, modes and prompts are real.
local play = coroutine.wrap(function()
  local ok, failure = xpcall(function()
    scenario()
    user.equal(vim.v.errmsg, "")
  end, debug.traceback)
  if not ok then
    io.write(("\n%s\nmode: %s\nshown:\n%s\n"):format(failure, vim.fn.mode(1), user.shown():sub(1, 2000)))
  end
  vim.cmd(ok and "qall!" or "cquit!")
end)
vim.schedule(play)
