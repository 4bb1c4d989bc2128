-- Keeps the panel's buffer in step with a conversation. Only the entries from the first
-- that has changed are written, and only the lines in view are coloured, so the cost of
-- an event does not grow with the conversation.
local render = require("agentd.panel.render")
local styled = require("agentd.styled")
local window = require("agentd.window")

local M = {}

---An entry, as it is in the buffer.
---@class agentd.Block
---@field entry agentd.Entry
---@field row integer From 0.
---@field lines agentd.Line[]

local namespace = vim.api.nvim_create_namespace("agentd.panel")

---@type agentd.Block[]
local blocks = {}
local drawn = { buf = -1, width = 0 }

---Returns the last block that starts on or before a row, and its place.
---@param row integer
---@return agentd.Block?
---@return integer
function M.block_at(row)
  local function row_of(block)
    return block.row
  end
  local place = vim.list.bisect(blocks, { row = row }, { key = row_of, bound = "upper" }) - 1
  return blocks[place], place
end

---@param buf integer
---@param block agentd.Block
---@param first integer A row of the block, from 0.
---@param last integer The row after.
local function paint_block(buf, block, first, last)
  ---@param row integer
  ---@param column integer
  ---@param options vim.api.keyset.set_extmark
  local function mark(row, column, options)
    options.end_row, options.strict = block.row + (options.end_row or row), false
    vim.api.nvim_buf_set_extmark(buf, namespace, block.row + row, column, options)
  end
  if block.entry.kind == "text" then
    local source = table.concat(vim.tbl_map(styled.plain, block.lines), "\n") .. "\n"
    require("agentd.panel.markdown").marks(source, first, last, mark)
  end
  for row = first, last - 1 do
    local line, column = block.lines[row + 1], 0
    for _, piece in ipairs(line) do
      if piece[2] then
        mark(row, column, { end_col = column + #piece[1], hl_group = piece[2] })
      end
      column = column + #piece[1]
    end
    for from, to in styled.plain(line):sub(1, 1000):gmatch("()%f[%w_./\128-\255-][%w_./\128-\255-]+%.%a%w*:%d+%-?%d*()") do
      mark(row, from - 1, { end_col = to - 1, hl_group = "AgentdReference" })
    end
  end
end

---Colours what is in view.
---@param win integer
function M.paint(win)
  local buf, height = vim.api.nvim_win_get_buf(win), vim.api.nvim_win_get_height(win)
  local top = vim.fn.line("w0", win) - 1
  local bottom = top + height
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  local _, from = M.block_at(top)
  for place = math.max(from, 1), select(2, M.block_at(bottom)) do
    local block = blocks[place]
    paint_block(buf, block, math.max(top - block.row, 0), math.min(bottom - block.row, #block.lines))
  end
end

---@param win integer
function M.to_end(win)
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview({ topline = 1, skipcol = 0 }) -- from there, Neovim scrolls no further than it must
    vim.api.nvim_win_set_cursor(0, { vim.fn.line("$"), vim.v.maxcol })
  end)
end

---@param win integer
---@param conversation agentd.Conversation
---@param live agentd.Entry[] What follows it, and is drawn anew each time.
function M.draw(win, conversation, live)
  local buf, width, entries = vim.api.nvim_win_get_buf(win), window.width(win), conversation.entries
  local count = vim.api.nvim_buf_line_count(buf)
  -- It scrolls with the text, unless the user has gone up to read.
  local follow = vim.fn.line(win == vim.api.nvim_get_current_win() and "." or "w$", win) == count
  local view = vim.api.nvim_win_call(win, vim.fn.winsaveview)

  local from = drawn.buf == buf and drawn.width == width and conversation.changed or 1
  drawn, conversation.changed = { buf = buf, width = width }, #entries + 1
  for place = #blocks, from, -1 do
    blocks[place] = nil
  end
  local start, lines = #blocks > 0 and blocks[#blocks].row + #blocks[#blocks].lines or 0, {}
  for _, entry in ipairs(vim.list_extend(vim.list_slice(entries, from), live)) do
    if #blocks > 0 and render.apart(blocks[#blocks].entry, entry) then
      table.insert(lines, "")
    end
    table.insert(blocks, { entry = entry, row = start + #lines, lines = render.lines(entry, width) })
    vim.list_extend(lines, vim.tbl_map(styled.plain, blocks[#blocks].lines))
  end
  window.fill(buf, start, lines)

  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview(view)
  end)
  if follow then
    M.to_end(win)
  end
  M.paint(win)
end

return M
