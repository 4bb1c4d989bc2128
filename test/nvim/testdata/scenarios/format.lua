-- The user's side of each test in format_test.go.
local user = ...
local press, see = user.press, user.see

local M = {}

-- Waits until hunks start at these lines, from 1.
local function marked(lines)
  user.await("the marks " .. vim.inspect(lines), function()
    local rows = vim.tbl_map(function(mark)
      return mark[2] + 1
    end, vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { type = "sign" }))
    return vim.deep_equal(rows, lines)
  end)
end

local function await_saved()
  user.await("the save", function()
    return not vim.bo.modified
  end)
end

function M.TestFormatOnSave()
  local original = user.lines()
  press(":Agentd ask go<CR>")
  see("agentd: Guarded.")
  user.equal(user.lines()[4], '\t"fmt"')
  press(":Agentd " .. vim.env.HOW .. "<CR>")
  user.await_lines(original)
  marked({})
  await_saved()
end

function M.TestTheUsersOwnSaveFormats()
  press("O// Mine.<Esc>:Agentd ask go<CR>")
  see("agentd: Guarded.")
  press(":write<CR>")
  user.equal(user.lines()[10], "\tif b == 0 {")
  marked({ 10 })
  press("11G:Agentd revert<CR>")
  marked({})
  await_saved()
end

function M.TestReviewAfterARestart()
  if vim.env.AGAIN then
    marked({ 3 })
    press(":Agentd revert all<CR>")
    marked({})
    await_saved()
    return
  end
  press(":Agentd ask go<CR>")
  see("agentd: Changed.")
  marked({ 1, 3 })
  press("gg:Agentd keep<CR>")
  marked({ 3 })
end

return M
