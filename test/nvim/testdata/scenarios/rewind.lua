-- The user's side of each test in rewind_test.go.
local user = ...
local equal, press, see, gone = user.equal, user.press, user.see, user.gone
local box = user.await_box

local M = {}

function M.TestGoingBack()
  local notes = vim.api.nvim_get_current_buf()
  press(":split other<CR>")
  local other = vim.api.nvim_get_current_buf()
  user.attached()
  user.open_panel(":Agentd chat<CR>")
  press("change the first<C-s>")
  see("■ Completed")
  press("change the last<C-s>")
  user.see_times(2, "■ Completed")
  user.await_lines({ "by a command" }, other)
  vim.api.nvim_buf_set_lines(notes, 0, 0, true, { "mine, and unsaved" })

  press("a draft<Esc><C-w>t:split made<CR>")
  user.attached()
  user.go_to("Did the second.")
  user.pick("u", "Files and conversation")
  box("change the last", "a draft")
  gone("Did the second.")
  equal(vim.fn.bufloaded("made"), 0)
  equal({ user.lines(notes), user.lines(other) }, { { "mine, and unsaved", "1", "two", "three" }, { "as it was" } })
  equal({ vim.bo[notes].modified, vim.bo[other].modified, vim.fn.bufname() }, { true, false, "agentd://input" })

  press("<Esc>ggdG")
  user.go_to("Did the first.")
  press("<C-r>")
  see("Did the second.")
  user.await_lines({ "mine, and unsaved", "1", "two", "3" }, notes)
  user.await_lines({ "by a command" }, other)

  user.open_panel("i")
  user.pick("/rewind<C-s>", "change the last")
  user.pick("", "Files and conversation")
  box("change the last")
  press(", but gently<C-s>")
  see("Did it otherwise.")
end

function M.TestGoingBackByCommand()
  local notes = vim.api.nvim_get_current_buf()
  user.attached()
  press(":Agentd rewind last<CR>")
  see("use it as :Agentd rewind [number]")
  equal(vim.fn.getcompletion("Agentd rewind 2 f", "cmdline"), { "files" })
  user.pick(":Agentd rewind files<CR>", "change the first")
  user.await_lines({ "one", "two", "three" }, notes)
  press(":Agentd redo<CR>")
  user.await_lines({ "1", "two", "3" }, notes)

  user.open_panel(":Agentd rewind 2 conversation<CR>")
  box("change the last")
  see("Did the first.")
  gone("Did the second.")
  equal(user.lines(notes), { "1", "two", "3" })
  press("<Esc>:Agentd redo<CR>")
  see("Did the second.")
  box("") -- it was not edited, and is in the conversation again

  user.open_panel(":Agentd fork 2<CR>")
  box("change the last")
  gone("Did the second.")
  press("<C-s>")
  see("Went another way.")
  equal(#user.pick("<Esc>:Agentd sessions<CR>", "change the first"), 2)
end

return M
