-- A small window in the corner that cannot take the focus. It shows the runs that
-- are going, and the notices that the command line cannot.
local runs = require("agentd.runs")
local text = require("agentd.text")

local M = {}

---@class agentd.Note
---@field text string
---@field highlight string
---@field root? string It is void once a run starts in this workspace.

local namespace = vim.api.nvim_create_namespace("agentd.corner")
local most_notes, least_milliseconds = 3, 6000

---@type agentd.Note[]
local notes = {}
---@type integer?
local win
local due = false

---@param width integer
---@return agentd.Note[]
local function rows(width)
  local all = {}
  for _, note in ipairs(notes) do
    for _, line in ipairs(text.lines(note.text)) do
      table.insert(all, { text = line, highlight = note.highlight })
    end
  end
  local panel = require("agentd.panel")
  ---Gives one line to a run that the user has turned away from, unless the panel lists it.
  ---@param root string
  ---@param title string
  ---@param doing string
  ---@param waits boolean
  local function add_aside(root, title, doing, waits)
    if not panel.lists(root) then
      local state = waits and "waiting for you: :Agentd answer" or doing
      local line = text.join(" · ", text.brief(title, math.floor(width / 3) + 1), state)
      table.insert(all, { text = text.brief(line, width), highlight = waits and "DiagnosticWarn" or "Comment" })
    end
  end
  for _, summary in ipairs(runs.unviewed()) do
    add_aside(summary.root, summary.attempt or summary.title, summary.doing, summary.question ~= nil)
  end
  for _, run in ipairs(runs.all) do
    local status = run.status
    if panel.leaves_aside(run) then
      add_aside(run.root, status.title or "", status.doing or "", status.question ~= nil)
    elseif status.question and not require("agentd.question").in_view(run) then
      table.insert(all, { text = "waiting for you: :Agentd answer", highlight = "DiagnosticWarn" })
    elseif not status.question and not panel.shows(run.session) then
      local plan = require("agentd.views").open_plan(run)
      if plan then
        local current = require("agentd.plan").current(plan)
        local task = text.join(": ", plan.progress, current and current.title)
        table.insert(all, { text = text.brief(task, width), highlight = "NormalFloat" })
      end
      local position = text.join(", ", status.copy and "in a copy", status.position, run.totals.run.money)
      local doing = text.join(": ", position, status.doing, status.retry)
      table.insert(all, { text = text.brief(doing, width), highlight = "NormalFloat" })
      local reasoning = require("agentd.views").reasoning(run)
      if reasoning then
        table.insert(all, { text = text.latest(reasoning, width), highlight = "Comment" })
      end
    end
  end
  return all
end

---Returns the corner to stand in: that of the screen, or the one that our windows leave.
---@return integer row
---@return integer column
local function corner()
  local row, column = vim.o.lines - vim.o.cmdheight - 1, vim.o.columns
  for _, other in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local top, left = unpack(vim.api.nvim_win_get_position(other))
    if vim.startswith(vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(other)), "agentd://") then
      column = left > 0 and math.min(column, left - 1) or column
      row = left == 0 and top > 1 and math.min(row, top - 1) or row
    end
  end
  return row, column
end

local function draw()
  local floor, wall = corner()
  local most = math.max(math.min(60, wall - 4), 1)
  local shown = rows(most)
  if
    win
    and vim.api.nvim_win_is_valid(win)
    and (#shown == 0 or vim.api.nvim_win_get_tabpage(win) ~= vim.api.nvim_get_current_tabpage())
  then
    vim.api.nvim_win_close(win, true)
  end
  if #shown == 0 then
    return
  end

  local lines, width = {}, #" agentd "
  for i, row in ipairs(shown) do
    lines[i], width = row.text, math.max(width, vim.fn.strdisplaywidth(row.text))
  end
  ---@type vim.api.keyset.win_config
  local place = {
    relative = "editor",
    anchor = "SE",
    row = floor,
    col = wall,
    width = math.min(width, most),
    height = #lines,
  }
  if win and vim.api.nvim_win_is_valid(win) then
    vim.api.nvim_win_set_config(win, place)
  else
    local buf = vim.api.nvim_create_buf(false, true)
    vim.bo[buf].bufhidden, vim.bo[buf].undolevels = "wipe", -1
    local look =
      { style = "minimal", border = "rounded", title = " agentd ", focusable = false, noautocmd = true, zindex = 40 }
    win = vim.api.nvim_open_win(buf, false, vim.tbl_extend("error", place, look))
    vim.wo[win][0].wrap, vim.wo[win][0].linebreak = true, true
  end
  local buf = vim.api.nvim_win_get_buf(win)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  for i, row in ipairs(shown) do
    vim.api.nvim_buf_set_extmark(buf, namespace, i - 1, 0, { end_col = #row.text, hl_group = row.highlight })
  end
  vim.api.nvim_win_set_height(win, vim.api.nvim_win_text_height(win, {}).all)
end

---Brings the window and the status line up to date.
function M.update()
  if vim.fn.getcmdwintype() == "" then
    draw()
  else
    pcall(draw) -- some changes to windows are forbidden there, and are made on leaving it
  end
  vim.cmd("redrawstatus!")
end

---Does so once for all the patches that are waiting.
function M.update_soon()
  if not due then
    due = true
    vim.schedule(function()
      due = false
      M.update()
    end)
  end
end

---Removes the notes that say how to go on in a workspace.
---@param root string
function M.drop_advice(root)
  notes = vim.tbl_filter(function(note)
    return note.root ~= root
  end, notes)
end

---Shows a note for long enough to read it, and then until the user does something.
---@param note agentd.Note
function M.add(note)
  ---@param gone string
  local function remove(gone)
    notes = vim.tbl_filter(function(other)
      return other.text ~= gone
    end, notes)
  end
  remove(note.text)
  table.insert(notes, note)
  notes = vim.list_slice(notes, math.max(#notes - most_notes + 1, 1))
  M.update()
  vim.defer_fn(function()
    vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI", "ModeChanged" }, {
      group = vim.api.nvim_create_augroup("agentd.corner", { clear = false }),
      once = true,
      callback = vim.schedule_wrap(function()
        if vim.list_contains(notes, note) then
          remove(note.text)
          M.update()
        end
      end),
    })
  end, least_milliseconds + 30 * #note.text)
end

vim.api.nvim_create_autocmd({ "TabEnter", "VimResized", "WinResized", "WinScrolled", "WinClosed", "CmdwinLeave" }, {
  group = vim.api.nvim_create_augroup("agentd.corner", {}),
  callback = vim.schedule_wrap(function()
    if #notes + #runs.all + #runs.unviewed() > 0 or win and vim.api.nvim_win_is_valid(win) then
      M.update()
    end
  end),
})

return M
