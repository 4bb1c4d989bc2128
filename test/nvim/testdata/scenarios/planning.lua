-- The user's side of each test in planning_test.go.
local user = ...
local equal, press, see, gone = user.equal, user.press, user.see, user.gone

local M = {}

function M.TestPlanInThePanel()
  user.open_panel(":Agentd chat<CR>")
  press("<S-Tab>")
  see(" Plan first ")
  press("use digits<C-s>")
  see("g1 Arabic digits, as they are used everywhere else in this file\n┃ g2 Roman ones\n┃ g3 You Decide")
  press("<Esc>g2i")
  see("g1 The first")
  user.await_hint("Answer in your own words…")
  press("the one in the middle<C-s>")

  see("[ ] Change the line\n    check: grep -q II notes")
  see("/start alone")
  user.await_hint("Say what to change in the plan…")
  press("and look it over<C-s>")
  see("Here is a better plan.")
  see("[ ] Look it over")
  see("/start alone")
  equal(user.count(" Plan first "), 1)

  press("<Esc>gs")
  see("[x] Change the line")
  equal({ user.count(" Plan first "), user.count("/start alone") }, { 0, 0 })
  user.signal("looked")
  see("It is changed.")
  user.await_hint("Follow up…")
end

function M.TestStoppedPlanning()
  user.open_panel(":Agentd chat<CR>")
  press("/plan use digits<C-s>")
  see("g1 Arabic")
  user.interrupt()
  see("■ Stopped")
  user.await_hint("Say what to plan…")
  press("I meant words<C-s>")
  see("■ Planned")
end

function M.TestPlanByCommand()
  press(":hide enew<CR>:Agentd plan use digits<CR>") -- with no code in view, the question gets a split
  see("Which digits?\n\ng1 Arabic\ng2 Roman")
  press(":Agentd answer whichever is shorter<CR>")
  see("[ ] A first idea\n    check: grep -q 2 notes")
  see(":Agentd start [alone]")
  press(":Agentd reply in Roman ones<CR>")
  see("check: grep -q II notes")
  equal(user.lines(vim.fn.bufnr("notes")), { "one", "two", "three" })
  press(":Agentd start alone<CR>")
  see("Report: completed")
  gone(":Agentd start [alone]")
  press(":Agentd start<CR>")
  see("no plan waits to be started")
end

return M
