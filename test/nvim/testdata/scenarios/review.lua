-- The user's side of each test in review_test.go.
local user = ...
local equal, press, see = user.equal, user.press, user.see

local M = {}

-- Waits until these lines, from 1, have a sign, and those are shown as removed.
local function marked(signs, removed)
  user.await("the marks " .. vim.inspect({ signs, removed }), function()
    local rows = vim.tbl_map(function(mark)
      return mark[2] + 1
    end, vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { type = "sign" }))
    return vim.deep_equal({ rows, user.virtual() }, { signs, removed })
  end)
end

local function place()
  return { vim.fn.expand("%:."), vim.fn.line(".") }
end

function M.TestReview()
  vim.keymap.set("n", "Q", "<Plug>(agentd-revert-all)")
  press(":Agentd revert<CR>")
  see("there is nothing to review")
  press(":Agentd ask go<CR>")
  see("agentd: first")
  marked({ 1, 4, 7 }, { "a", "g" })
  press("5Gomine<Esc>:write<CR>:Agentd revert<CR>")
  see("there is no change under the cursor")
  marked({ 1, 4, 8 }, { "a", "g" })

  press(":Agentd previous<CR>:Agentd revert<CR>")
  user.await_lines({ "A", "b", "c", "d", "mine", "e", "f" })
  marked({ 1, 7 }, { "a", "g" })
  press("gg:Agentd keep<CR>")
  marked({ 7 }, { "g" })

  press(":Agentd next<CR>")
  equal(place(), { "letters", 7 })
  press(":Agentd next<CR>")
  equal(place(), { "my dir/é b.txt", 2 })
  marked({ 2 }, { "two" })
  press(":Agentd review<CR>")
  see("letters|7| +0 -1\nmy dir/é b.txt|2| +1 -1")
  press(":quit<CR>:Agentd reply and now<CR>")
  see("agentd: second")
  press("Q")
  marked({}, {})
  press(":buffer letters<CR>")
  marked({}, {})
  user.await_lines({ "A", "b", "c", "d", "mine", "e", "f", "g" })
end

function M.TestReviewOfTerminalRun()
  press(":Agentd review<CR>")
  see("notes|2| +1 -1")
  press("<CR>:Agentd revert<CR>")
  user.await_lines({ "one", "two", "three" })
end

function M.TestReviewOfWholeFiles()
  press(":Agentd ask go<CR>")
  see("agentd: done")
  user.await("both files", function()
    return require("agentd.review").summary() == "2 changes to review"
  end)
  press(":Agentd next<CR>")
  marked({ 1 }, { "one", "two" })
  press(":Agentd revert<CR>")
  marked({}, {})
  user.await_lines({ "one", "two" })
  press(":Agentd next<CR>")
  equal(place(), { "made", 1 })
  press(":Agentd chat<CR><Esc>:wincmd t<CR>")
  local win = vim.api.nvim_get_current_win()
  equal(place(), { "made", 1 })
  press(":Agentd revert file<CR>")
  user.await("the file to go", function()
    return not vim.uv.fs_stat("made")
  end)
  equal(vim.api.nvim_win_is_valid(win), true)
end

function M.TestDiffView()
  press(":Agentd ask go<CR>")
  see("agentd: done")
  marked({ 1, 4, 7 }, { "a", "d", "g" })
  press(":Agentd diff<CR>")
  user.await("the view", function()
    return user.page("original")
  end)
  equal({ vim.wo.diff, place()[1], user.virtual() }, { true, "letters", {} })
  equal(user.lines(user.page("original")), { "a", "b", "c", "d", "e", "f", "g" })
  press(":1,2Agentd keep<CR>")
  user.await_lines({ "A", "b", "c", "d", "e", "f", "g" }, user.page("original"))
  press(":quit<CR>")
  marked({ 4, 7 }, { "d", "g" })
  equal({ #vim.api.nvim_list_wins(), vim.wo.diff }, { 1, false })

  user.pick("4Ggra", "Revert Change")
  marked({ 7 }, { "g" })
  press(":Agentd keep file<CR>")
  marked({}, {})
end

function M.TestRenamedAndClosed()
  press(":Agentd ask go<CR>")
  marked({ 1 }, { "one" })
  press("ggOmine<Esc>")
  vim.lsp.util.rename(vim.fn.expand("%:p"), vim.fn.getcwd() .. "/moved")
  user.attached()
  user.signal("renamed")
  user.await_lines({ "mine", "1", "2", "three" })
  press(":write!<CR>:bwipeout<CR>")
  user.signal("closed")
  see("agentd: done")
end

function M.TestRefusedEdit()
  press(":setlocal nomodifiable<CR>:Agentd ask go<CR>")
  see("agentd: done")
end

function M.TestTwoRuns()
  press(":Agentd ask one<CR>:Agentd ask two<CR>")
  user.await("both runs", function()
    return user.count("Thinking") == 2
  end)
  user.signal("both")
  marked({ 1, 7 }, { "a", "g" })
  equal(user.lines(), { "A", "b", "c", "d", "e", "f", "G" })
  press(":Agentd revert file<CR>")
  marked({}, {})
end

function M.TestOutsideWorkspace()
  press(":Agentd ask go<CR>")
  see("agentd: done")
end

function M.TestRevertOfManyFiles()
  press(":Agentd ask go<CR>")
  see("Renewed. [1200 files changed, no check seen to pass since]")
  marked({ 1 }, { "old" })
  press(":Agentd revert all<CR>")
  user.await_lines({ "old" })
  marked({}, {})
end

function M.TestUndoOfAProcessThatStillRuns()
  local original = user.lines()
  press(":Agentd ask go<CR>")
  see("agentd: Started.")
  press(":Agentd undo<CR>")
  see("restored letters")
  equal(user.lines(), original)
end

function M.TestACommitWithoutSaving()
  press("Omine<Esc>:Agentd auto go<CR>")
  see("Report: completed")
  equal({ user.lines()[1], user.lines()[8], vim.bo.modified }, { "mine", "G", true })
end

function M.TestARewindOverTyping()
  press(":Agentd ask go<CR>")
  user.await_question()
  press("cctyped<Esc>:Agentd answer Rewind<CR>")
  see("1 file was not rewound")
  see("agentd: done")
  equal(user.lines(), { "typed" })
end

return M
