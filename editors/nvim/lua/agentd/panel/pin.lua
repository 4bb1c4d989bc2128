-- Keeps the open question in sight, over the conversation, while its place there is not.
local card = require("agentd.card")
local scroll = require("agentd.panel.scroll")
local styled = require("agentd.styled")
local window = require("agentd.window")

local M = {}

local namespace = vim.api.nvim_create_namespace("agentd.pin")

---@type integer?
local float

function M.remove()
  if float then
    pcall(vim.api.nvim_win_close, float, true) -- the user may have closed it
  end
  float = nil
end

---@param win integer
---@param lines agentd.Line[]
---@param on_top boolean
local function show(win, lines, on_top)
  local room = vim.fn.winheight(win)
  local height = math.max(math.min(#lines, room), 1)
  ---@type vim.api.keyset.win_config
  local place = {
    relative = "win",
    win = win,
    row = on_top and 0 or room - height,
    col = 0,
    width = math.max(vim.api.nvim_win_get_width(win), 1),
    height = height,
  }
  if float and vim.api.nvim_win_is_valid(float) and vim.api.nvim_win_get_config(float).win == win then
    vim.api.nvim_win_set_config(float, place)
  else
    M.remove()
    local buf = vim.api.nvim_create_buf(false, true)
    vim.bo[buf].bufhidden = "wipe"
    local look = { style = "minimal", border = "none", focusable = false, noautocmd = true, zindex = 40 }
    float = vim.api.nvim_open_win(buf, false, vim.tbl_extend("error", place, look))
    window.set(float, { wrap = false, winhighlight = "" })
  end
  local buf = vim.api.nvim_win_get_buf(float)
  lines = styled.indent(lines, " ")
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  window.fill(buf, 0, vim.tbl_map(styled.plain, lines))
  for row, line in ipairs(lines) do
    styled.paint(buf, namespace, row - 1, line)
  end
end

---@param win integer The conversation's.
---@param question agentd.Question?
---@param row integer? Where the question starts in the buffer, from 0. It is the last thing there.
function M.draw(win, question, row)
  if not question or scroll.shows_end(win, row) then
    return M.remove()
  end
  local width, room = window.width(win), vim.fn.winheight(win)
  if scroll.shows_end(win) then -- the question is taller than the window, and its choices are in view
    return show(win, card.head(question, width), true)
  end
  local lines = card.lines(question, width, math.max(math.floor(room / 4), 2))
  local hides_cursor = win == vim.api.nvim_get_current_win() and vim.fn.winline() > room - #lines
  show(win, lines, hides_cursor)
end

return M
