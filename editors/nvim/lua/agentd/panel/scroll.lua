-- Whether the conversation follows its end. Only the user's scrolling decides that: neither the
-- text nor the window's size does.
local M = {}

local following = true

---The window as it was last seen.
---@type { size: integer[], top: integer[] }?
local seen

---Reports whether a window shows all from a row down to the end of its buffer.
---@param win integer
---@param row? integer From 0. Without it, any part of the end will do.
---@return boolean
function M.shows_end(win, row)
  local view = vim.api.nvim_win_call(win, vim.fn.winsaveview)
  local top, height = view.topline - 1, vim.fn.winheight(win)
  if row and (row < top or row == top and view.skipcol > 0) then
    return false
  end
  local rest = { start_row = top, start_vcol = view.skipcol, max_height = height + 1 }
  return vim.api.nvim_win_text_height(win, rest).all <= height
end

---@param win integer
local function remember(win)
  local view = vim.api.nvim_win_call(win, vim.fn.winsaveview)
  seen = { size = { win, vim.fn.winwidth(win), vim.fn.winheight(win) }, top = { view.topline, view.skipcol } }
end

---Takes note of any scrolling since the window was last seen.
---@param win integer
function M.observe(win)
  local before = seen
  remember(win)
  if before and seen and vim.deep_equal(before.size, seen.size) and not vim.deep_equal(before.top, seen.top) then
    following = M.shows_end(win)
  end
end

---@param win integer
function M.to_end(win)
  following = true
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview({ topline = 1, skipcol = 0 }) -- from there, Neovim scrolls no further than it must
    vim.api.nvim_win_set_cursor(0, { vim.fn.line("$"), vim.v.maxcol })
  end)
  remember(win)
end

---Stays where the user is reading, for as long as the end is out of view.
function M.stay()
  following = false
end

---Reports whether the user is at work in the window, with a selection or a cursor that must not move.
---@param win integer
---@return boolean
local function is_held(win)
  local selecting = vim.fn.mode():find("^[vVsS\22\19]") ~= nil
  return win == vim.api.nvim_get_current_win() and (selecting or vim.fn.line(".") < vim.fn.line("$"))
end

---Has the window's text changed, and then follows the end or keeps the user's place.
---@param win integer
---@param write fun(): boolean It reports whether it changed anything.
function M.around(win, write)
  local held = is_held(win)
  local position = vim.api.nvim_win_call(win, vim.fn.winsaveview)
  local changed = write()
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview(position)
  end)
  if following and not held and (changed or not M.shows_end(win)) then
    M.to_end(win)
  else
    following = following or M.shows_end(win)
    remember(win)
  end
end

return M
