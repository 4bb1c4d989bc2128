-- The conversation panel: a window for the conversation, above one to type in.
local blocks = require("agentd.panel.blocks")
local input = require("agentd.panel.input")
local session = require("agentd.panel.session")
local text = require("agentd.text")
local views = require("agentd.views")
local window = require("agentd.window")

local M = {}

local group = vim.api.nvim_create_augroup("agentd.panel", {})
local frame_milliseconds = 30
local least_columns_beside = 100
local most_tasks = 7

---They outlive their windows, and so does what was typed.
---@type { conversation?: integer, input?: integer }
local buffers = {}
local due = false

local welcome = {
  { { "Ask about this workspace, or have it changed." } },
  {},
  { { ":Agentd add       ", "AgentdKey" }, { "add a file or a selection", "AgentdFaint" } },
  { { ":Agentd auto      ", "AgentdKey" }, { "leave it alone with a task", "AgentdFaint" } },
  { { ":Agentd sessions  ", "AgentdKey" }, { "open an earlier session", "AgentdFaint" } },
  { { ":Agentd model     ", "AgentdKey" }, { "switch the model", "AgentdFaint" } },
}

---Returns the queued messages, and what the run is doing or asking.
---@param status agentd.SessionStatus
---@param width integer
---@return agentd.Line[]
local function status_lines(status, width)
  local lines = {}
  for _, prompt in ipairs(status.queued or {}) do
    table.insert(lines, { { "» " .. text.brief(prompt, width - 12) }, { " (queued)", "AgentdFaint" } })
  end
  if status.question then
    vim.list_extend(lines, (require("agentd.card").lines(status.question, width, math.huge)))
  elseif status.state ~= "idle" then
    local doing = "● " .. text.join(": ", status.position, status.doing, status.retry)
    table.insert(lines, { { text.brief(doing, 2 * width), status.retry and "AgentdWarning" or "AgentdBusy" } })
  end
  return lines
end

---Returns what follows the rows.
---@param width integer
---@return agentd.Block[]
local function live_blocks(width)
  local live = {}
  ---@param lines agentd.Line[]
  local function add_status(lines)
    if lines[1] then
      table.insert(live, { kind = "status", lines = lines })
    end
  end
  local view = session.view()
  if view then
    local plan = views.open_plan(view)
    if plan then
      local most = session.shown.unfolded.plan and math.huge or most_tasks
      table.insert(live, { kind = "plan", lines = require("agentd.plan").checklist(plan, most) })
    end
    add_status(status_lines(view.status, width))
  elseif not session.shown.id then
    add_status(welcome)
  end
  local changes = not session.run() and require("agentd.review").summary()
  if changes then
    add_status({ { { changes .. "  ", "AgentdTitle" }, { ":Agentd next, keep, revert", "AgentdKey" } } })
  end
  return live
end

---@return string
local function bar()
  local view = session.view()
  local run = session.run()
  local spent = text.for_bar(view and view.totals.session.text or "")
  local choice = run and run.status or require("agentd.choice").known[session.shown.root] or {}
  local chosen = text.for_bar(text.join(" · ", choice.model, choice.approval))
  -- The end of the question may be out of view.
  local waiting = run and run.status.question and "%#AgentdWarning#waiting for you " or ""
  return ("%%#AgentdTitle# agentd %s%%#AgentdFaint#%%<%s%%= %s "):format(waiting, chosen, spent)
end

local function draw()
  due = false
  local win, box = window.of(buffers.conversation), window.of(buffers.input)
  for _, buf in pairs(buffers) do
    if vim.api.nvim_buf_is_loaded(buf) then
      vim.b[buf].agentd_root = session.shown.root
    end
  end
  if box then
    input.draw(box)
    window.set(
      box,
      { statusline = " <C-s> send%<" .. (session.run() and "  <C-c> stop" or "") .. "  q close  g? help" }
    )
  end
  if win then
    window.set(win, { winbar = bar() })
    blocks.draw(win, session.view(), session.shown.unfolded, live_blocks(window.width(win)))
  end
end

---Has the panel drawn soon. Many patches share one drawing.
function M.update()
  if not due and next(buffers) then
    due = true
    vim.defer_fn(draw, frame_milliseconds)
  end
end

---Reports whether the user has a session before their eyes.
---@param id string
---@return boolean
function M.shows(id)
  return session.shown.id == id and window.of(buffers.conversation) ~= nil
end

---Returns the buffers of the panel that are in use.
---@return integer[]
function M.buffers()
  return vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.tbl_values(buffers))
end

function M.close()
  for _, buf in ipairs(M.buffers()) do
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      if not pcall(vim.api.nvim_win_close, win, true) then -- it is the last
        vim.wo[win][0].winfixbuf = false
        vim.api.nvim_win_set_buf(win, vim.api.nvim_create_buf(true, false))
      end
    end
  end
end

---@param name "conversation"|"input"
---@return integer
local function buffer(name)
  if not (buffers[name] and vim.api.nvim_buf_is_loaded(buffers[name])) then
    local buf = window.scratch(name, "hide")
    buffers[name], vim.bo[buf].modifiable = buf, name == "input"
    vim.bo[buf].formatlistpat = [[^\s*\(\d\+\.\|\[.\]\|[-*·!?↻↶■●»─]\) ]] -- what a wrapped line hangs from
    require("agentd.panel.keys")[name](buf)
    vim.bo[buf].filetype = "agentd-" .. name
  end
  return buffers[name]
end

---Returns where the panel goes on a screen of the present size.
---@return vim.api.keyset.win_config
local function place()
  if vim.o.columns >= least_columns_beside then
    return { win = -1, split = "right", width = math.min(math.max(math.floor(vim.o.columns * 0.42), 48), 90) }
  end
  return { win = -1, split = "below", height = math.floor(vim.o.lines * 0.6) }
end

local function open_windows()
  local bare = { style = "minimal" }
  local win = vim.api.nvim_open_win(buffer("conversation"), false, vim.tbl_extend("error", bare, place()))
  local below = { win = win, split = "below", height = 2 }
  local box = vim.api.nvim_open_win(buffer("input"), false, vim.tbl_extend("error", bare, below))
  for _, either in ipairs({ win, box }) do
    window.set(either, { wrap = true, linebreak = true, breakindent = true, smoothscroll = true, scrolloff = 0 })
    window.set(either, { foldenable = false, winfixwidth = true, winfixbuf = true })
    -- The margin is no 'statuscolumn', whose width Neovim leaves out when it scrolls before a redraw.
    window.set(either, { foldcolumn = "1", winhighlight = "EndOfBuffer:,FoldColumn:" })
  end
  window.set(win, { conceallevel = 2, breakindentopt = "list:-1", statusline = " <CR> unfold or jump%<  i type" })
  window.set(box, { winfixheight = true })
end

---@param focus? boolean Put the cursor in the input box, ready to type.
function M.open(focus)
  if not (window.of(buffers.conversation) and window.of(buffers.input)) then
    M.close()
    local opened, why_not = pcall(open_windows)
    if not opened then
      M.close()
      return require("agentd.notice").warn("the panel cannot be opened: " .. tostring(why_not):gsub(".*E%d+: ", ""))
    end
    require("agentd.question").update()
  end
  blocks.to_end(window.of(buffers.conversation) --[[@as integer]])
  draw()
  if focus then
    vim.api.nvim_set_current_win(window.of(buffers.input) --[[@as integer]])
    vim.cmd("startinsert!")
  end
end

---Sends what is in the input box.
function M.send()
  blocks.to_end(window.of(buffers.conversation) or 0)
  input.send(buffers.input)
end

vim.api.nvim_create_autocmd({ "WinResized", "TabEnter" }, { group = group, callback = M.update })
vim.api.nvim_create_autocmd("VimResized", {
  group = group,
  callback = function()
    local win, box = window.of(buffers.conversation), window.of(buffers.input)
    if win and box and pcall(vim.api.nvim_win_set_config, win, place()) then -- there may be no room
      pcall(vim.api.nvim_win_set_config, box, { win = win, split = "below", height = 2 })
    end
  end,
})
vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "TextChangedP" }, {
  group = group,
  pattern = "agentd://input",
  callback = function()
    input.draw(vim.api.nvim_get_current_win())
  end,
})
vim.api.nvim_create_autocmd("WinScrolled", {
  group = group,
  callback = function()
    local win = window.of(buffers.conversation)
    if win and vim.v.event[tostring(win)] then
      blocks.paint(win)
    end
  end,
})
-- Neither window is of use without the other.
vim.api.nvim_create_autocmd("BufWinLeave", {
  group = group,
  pattern = { "agentd://conversation", "agentd://input" },
  callback = vim.schedule_wrap(function()
    if not (window.of(buffers.conversation) and window.of(buffers.input)) then
      M.close()
    end
  end),
})

return M
