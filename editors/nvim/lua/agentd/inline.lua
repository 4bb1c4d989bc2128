-- A question's card in a file, under the line that the server has marked.
local card = require("agentd.card")
local page = require("agentd.page")
local panel = require("agentd.panel")
local window = require("agentd.window")

local M = {}

local namespace = vim.api.nvim_create_namespace("agentd.question")
local most_details = 10

---Returns a line in a window that the server has marked, at best in the file that the question
---is about. Any other may be any line, so the panel is a better place.
---@param a agentd.Asking
---@return vim.Diagnostic?
local function anchor(a)
  if a.run.status.copy then
    return nil -- it is about the copy's code, whatever the user's file of that name has on that line
  end
  local found
  for _, d in ipairs(vim.diagnostic.get(nil, { namespace = vim.lsp.diagnostic.get_namespace(a.run.client) })) do
    if vim.tbl_get(d, "user_data", "lsp", "data", "question") == a.question.id and window.of(d.bufnr) then
      if a.question.path and d.bufnr == require("agentd.disk").buffer_of(a.question.path) then
        return d
      end
      found = d
    end
  end
  return not panel.has_room_for(a.run.session) and found or nil
end

---@param a agentd.Asking
---@return integer? row
---@return vim.api.keyset.extmark_details? details
local function card_place(a)
  if a.buf and vim.api.nvim_buf_is_loaded(a.buf) then
    local mark = vim.api.nvim_buf_get_extmark_by_id(a.buf, namespace, a.mark, { details = true })
    return mark[1], mark[3]
  end
end

---@param a agentd.Asking
function M.remove(a)
  if a.buf and vim.api.nvim_buf_is_loaded(a.buf) then
    vim.api.nvim_buf_clear_namespace(a.buf, namespace, 0, -1)
  end
  a.buf = nil
end

---@param a agentd.Asking
function M.draw(a)
  local at = not page.buffer("question") and anchor(a)
  local row = at and at.bufnr == a.buf and card_place(a) or at and at.lnum -- the card has moved with the text
  M.remove(a)
  if at and row then
    local lines
    lines, a.whole = card.lines(a.question, window.width(vim.fn.bufwinid(at.bufnr)), most_details)
    a.buf = at.bufnr
    a.mark = vim.api.nvim_buf_set_extmark(a.buf, namespace, row, 0, { virt_lines = lines, strict = false })
  end
end

---@param a agentd.Asking
---@return boolean
function M.in_view(a)
  local win, row, details = window.of(a.buf), card_place(a)
  if not (win and row and details) or vim.fn.line("w0", win) > row + 1 then
    return false
  end
  local info = vim.fn.getwininfo(win)[1]
  local above = vim.api.nvim_win_text_height(win, { start_row = info.topline - 1, end_row = row }).all
  local folded = vim.api.nvim_win_call(win, function()
    return vim.fn.foldclosed(row + 1) ~= -1
  end)
  return not folded and above + #details.virt_lines <= info.height
end

---Scrolls a window down to the end of the card, if its cursor can stay where it is.
---@param a agentd.Asking
---@return boolean in_view
function M.reveal(a)
  local win = window.of(a.buf)
  return win ~= nil
    and vim.api.nvim_win_call(win, function()
      local view = vim.fn.winsaveview()
      local last =
        math.min(view.lnum - vim.api.nvim_get_option_value("scrolloff", {}), view.topline + vim.fn.winheight(0))
      for top = view.topline, math.max(last, view.topline) do
        vim.fn.winrestview({ topline = top })
        if M.in_view(a) then
          return true
        end
      end
      vim.fn.winrestview(view)
      return false
    end)
end

return M
