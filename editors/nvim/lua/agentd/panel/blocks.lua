-- Keeps the panel's buffer in step with a session's rows. Only those from the first that
-- has changed are written, and only the lines in view are coloured, so the cost of a patch
-- does not grow with the conversation.
local reasoning = require("agentd.panel.reasoning")
local render = require("agentd.panel.render")
local scroll = require("agentd.panel.scroll")
local styled = require("agentd.styled")
local window = require("agentd.window")

local M = {}

---Lines of the buffer that belong together.
---@class agentd.Block
---@field kind string That of a row, or else "thoughts", "heading", "plan", "status" or "question".
---@field lines agentd.Line[]
---@field index? integer Of the row that it shows, or is the heading of.
---@field call? agentd.ToolCall
---@field settled? agentd.Settled Of thoughts that stay as they are while their row grows.
---@field row? integer Where it starts in the buffer, from 0.

local namespace = vim.api.nvim_create_namespace("agentd.panel")

---@type agentd.Block[]
local blocks = {}

---What the blocks were made from, and for.
---@type { view?: agentd.View, buf?: integer, width?: integer }
local drawn = {}

---Returns the last block that starts on or before a row, and its place.
---@param row integer
---@return agentd.Block?
---@return integer
function M.at(row)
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
  if block.kind == "answer" then
    local source = table.concat(vim.tbl_map(styled.plain, block.lines), "\n") .. "\n"
    require("agentd.panel.markdown").marks(source, first, last, mark)
  end
  for row = first, last - 1 do
    local line = block.lines[row + 1]
    styled.paint(buf, namespace, block.row + row, line)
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
  local _, from = M.at(top)
  for place = math.max(from, 1), select(2, M.at(bottom)) do
    local block = blocks[place]
    paint_block(buf, block, math.max(top - block.row, 0), math.min(bottom - block.row, #block.lines))
  end
end

---Returns where the open question starts in the buffer, if it has been written.
---@return integer?
function M.question_row()
  local last = blocks[#blocks]
  return last and last.kind == "question" and last.row or nil
end

---Returns the line that an unfolded reasoning hangs from, or else the block itself.
---@param row integer
---@return agentd.Block?
function M.head_at(row)
  local block, place = M.at(row)
  while block and block.kind == "thoughts" do
    place = place - 1
    block = blocks[place]
  end
  return block
end

---Forgets the blocks of the rows from an index on, but for the settled thoughts of one that has only grown.
---@param from integer
---@param unfolded_row agentd.Row? The row at that index, if it is unfolded.
---@return agentd.Settled? kept
local function drop_from(from, unfolded_row)
  while blocks[1] and (blocks[#blocks].index or math.huge) >= from do
    local settled = blocks[#blocks].settled
    if settled and settled.row == unfolded_row then
      return settled
    end
    table.remove(blocks)
  end
end

---Returns the blocks of the rows from an index on.
---@param rows agentd.Row[]
---@param from integer
---@param width integer
---@param unfolded table<integer|"plan", boolean>
---@param kept agentd.Settled? What is there already of the first.
---@return agentd.Block[]
local function blocks_of(rows, from, width, unfolded, kept)
  local made = {}
  if kept then
    made = reasoning.blocks(rows[from], from, kept.bytes)
    from = from + 1
  end
  for index = from, #rows do
    local row = rows[index]
    if index > 1 and rows[index - 1].kind == "prompt" and row.kind ~= "prompt" then
      table.insert(made, { kind = "heading", index = index, lines = render.agent_heading(width) })
    end
    local lines = render.lines(row, width, unfolded[index])
    table.insert(made, { kind = row.kind, index = index, call = row.call, lines = lines })
    if row.kind == "reasoning" and unfolded[index] then
      vim.list_extend(made, reasoning.blocks(row, index, 0))
    end
  end
  return made
end

---Writes new blocks after those that were kept, in place of all that stood there.
---@param buf integer
---@param new agentd.Block[]
---@return boolean changed
local function write(buf, new)
  local last = blocks[#blocks]
  local start = last and last.row + #last.lines or 0
  local lines = {}
  for _, block in ipairs(new) do
    if blocks[1] and render.apart(blocks[#blocks].kind, block.kind) then
      table.insert(lines, "")
    end
    block.row = start + #lines
    table.insert(blocks, block)
    vim.list_extend(lines, vim.tbl_map(styled.plain, block.lines))
  end
  return window.fill(buf, start, lines)
end

---@param win integer
---@param view agentd.View?
---@param unfolded table<integer|"plan", boolean>
---@param live agentd.Block[] What follows the rows, and is drawn anew each time.
function M.draw(win, view, unfolded, live)
  local buf = vim.api.nvim_win_get_buf(win)
  local width = window.width(win)
  if drawn.view ~= view or drawn.buf ~= buf or drawn.width ~= width then
    blocks = {}
  end
  local from = view and blocks[1] and view.changed or 1
  local kept = drop_from(from, view and unfolded[from] and view.rows[from] or nil)
  local new = {}
  if view then
    new = blocks_of(view.rows, from, width, unfolded, kept)
    view.changed = #view.rows + 1
  end
  local turned = drawn.view ~= view
  drawn = { view = view, buf = buf, width = width }
  scroll.around(win, function()
    return write(buf, vim.list_extend(new, live))
  end)
  if turned then -- where the user had scrolled to was in another session
    scroll.to_end(win)
  end
  M.paint(win)
end

return M
