-- The box that the user types in, and the context that goes with the next message.
local drafts = require("agentd.panel.drafts")
local history = require("agentd.panel.history")
local mention = require("agentd.panel.mention")
local notice = require("agentd.notice")
local outbox = require("agentd.panel.outbox")
local server = require("agentd.client")
local session = require("agentd.panel.session")
local text = require("agentd.text")
local window = require("agentd.window")

local M = {}

---A selection is kept as an extmark, so that it moves with its text.
---@class agentd.Context
---@field path string
---@field buf? integer
---@field mark? integer

local namespace = vim.api.nvim_create_namespace("agentd.input")
local selections = vim.api.nvim_create_namespace("agentd.context")
local least_rows, most_rows = 2, 8
local image_extensions = { "png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "heic", "heif", "avif" }

---@type agentd.Context[]
local context = {}

---The question on which the box offered to give guidance when it was last empty. Words that
---were begun before the user saw a question are no answer to it.
---@type string?
local guiding

---The question that found a message begun. That message steers, even if it is erased and typed anew.
---@type string?
local steering_past

---The message that going back has put in the box. Until the user edits it, it is no draft of theirs.
---@type string?
local handed_back

---How each kind of message is sent to a session that is not running, and what the box says of it.
local kinds = {
  [""] = { command = "agentd.send" },
  plan = { command = "agentd.plan", label = "Plan first", hint = "Say what to plan…" },
  auto = { command = "agentd.auto", label = "Autonomous", hint = "Give it a task to do alone…" },
}

---Returns where a selection is now. Once its buffer is gone, the whole file stands for it.
---@param item agentd.Context
---@return agentd.Span?
local function span_of(item)
  local live = item.mark and vim.api.nvim_buf_is_loaded(item.buf)
  local mark = live and vim.api.nvim_buf_get_extmark_by_id(item.buf, selections, item.mark, { details = true }) or {}
  return mark[3] and { mark[1], mark[2], mark[3].end_row, mark[3].end_col }
end

---@param item agentd.Context
---@return string
local function path_of(item)
  return item.buf and vim.api.nvim_buf_is_loaded(item.buf) and vim.api.nvim_buf_get_name(item.buf) or item.path
end

---@param path string
---@param buf? integer
---@param span? agentd.Span
function M.add(path, buf, span)
  local item = { path = path, buf = buf }
  if buf and span then
    local finish = { end_row = span[3], end_col = span[4], strict = false }
    item.mark = vim.api.nvim_buf_set_extmark(buf, selections, span[1], span[2], finish)
  end
  local known = vim.iter(context):any(function(other)
    return other.path == path and vim.deep_equal(span_of(other), span_of(item))
  end)
  context[#context + 1] = not known and item or nil
end

---Reports whether a file is named as an image is. The server has the last word.
---@param path string
---@return boolean
function M.names_image(path)
  return vim.list_contains(image_extensions, vim.fn.fnamemodify(path, ":e"):lower())
end

function M.drop_context()
  context = {}
end

---@param buf integer
---@return string
local function typed(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), "\n")
end

---Replaces what is in the box, and puts the cursor at its end.
---@param buf integer
---@param message string
local function fill(buf, message)
  local lines = vim.split(message, "\n", { plain = true })
  local is_current = buf == vim.api.nvim_get_current_buf()
  if is_current and vim.fn.pumvisible() == 1 then -- or Neovim goes on completing a word that is gone
    vim.fn.complete(vim.fn.col("."), {})
  end
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  local win = window.of(buf)
  if win then
    vim.api.nvim_win_set_cursor(win, { #lines, #lines[#lines] })
  end
  if is_current then
    require("agentd.panel.completion").skip()
  end
end

---Puts a message in the box to be edited, above any draft.
---@param buf integer
---@param message string If empty, it only takes out the last one.
function M.hand_back(buf, message)
  local draft = typed(buf) ~= handed_back and typed(buf) or ""
  handed_back = message
  fill(buf, text.join("\n", message, draft))
end

---Gives the box the draft of the conversation that the panel has turned to.
---@param buf integer
---@param left agentd.Shown? The one that keeps what is in the box. Without it, that stays there.
function M.change_draft(buf, left)
  local staying = typed(buf)
  if left then
    local before_recall = history.take_draft()
    drafts.keep(left, before_recall or staying)
    staying = ""
  end
  local draft = text.join("\n", drafts.take(session.shown), staying)
  if draft ~= typed(buf) then
    fill(buf, draft)
    guiding = nil
  end
end

---Reports whether the user is in the middle of a message.
---@param buf integer
---@return boolean
function M.is_typing(buf)
  return buf == vim.api.nvim_get_current_buf() and vim.fn.mode() == "i" and typed(buf) ~= ""
end

---Saves what is in the box as its buffer goes, which it also does when Neovim exits.
---@param buf integer
function M.keep_draft(buf)
  if session.shown.root then
    history.add(session.shown.root, vim.trim(history.take_draft() or typed(buf)))
  end
end

---Shows an earlier or a later message of the history in the box.
---@param buf integer
---@param direction 1|-1
function M.recall(buf, direction)
  local message = history.step(session.shown.root, typed(buf), direction)
  if message then
    fill(buf, message)
  end
end

---@return agentd.Question?
local function open_question()
  local run = session.run()
  return run and run.status.question
end

---Returns the open question, if what is in the box is guidance on it.
---@return agentd.Question?
function M.guided()
  local question = open_question()
  return question and question.id == guiding and question or nil
end

---@param client vim.lsp.Client
---@param items agentd.Context[]
---@param prompt string The files that it mentions are added.
---@return table[]?
local function places(client, items, prompt)
  local all, whole = {}, {}
  for i, item in ipairs(items) do
    local span = span_of(item)
    local range = span and require("agentd.selection").range(client, item.buf, span)
    all[i] = { uri = vim.uri_from_fname(path_of(item)), range = range }
    whole[path_of(item)] = whole[path_of(item)] or not range
  end
  for _, file in ipairs(mention.all(prompt, client.root_dir)) do
    if not whole[file.path] then
      whole[file.path] = true
      table.insert(all, { uri = vim.uri_from_fname(file.path) })
    end
  end
  return all[1] and all
end

---Returns the command that takes a message. Whatever the switch says, it steers a run that is going.
---@param shown agentd.Shown
---@return string
local function command_for(shown)
  local view = require("agentd.views").all[shown.id]
  local is_idle = not shown.id or view and view.status.state == "idle"
  return is_idle and kinds[shown.kind].command or "agentd.send"
end

---Sends what was typed. If that fails, the text is put back.
---@param buf integer
function M.send(buf)
  local prompt = vim.trim(typed(buf))
  local run, question = session.run(), M.guided()
  if (prompt .. " "):find("^/[^%s/]+%s") then -- a command is no guidance, though a path may be
    question = nil
  end
  local has_image = vim.iter(context):map(path_of):any(M.names_image)
  if prompt == "" and (question or not has_image) then -- an image needs no words, but guidance does
    return notice.info("type a message first")
  end
  local items = {}
  if not question then -- guidance takes none
    items = context
    context = {}
  end
  guiding = nil
  steering_past = nil
  handed_back = nil
  session.shown.said = nil
  local draft = history.take_draft() or ""
  history.add(session.shown.root, prompt)
  fill(buf, draft)
  outbox.add({
    shown = session.shown,
    send = function(client, shown, done, failed)
      if run and question then
        return require("agentd.question").guide(client, run, question, prompt, done, failed)
      end
      local argument = { prompt = prompt, session = shown.id, context = places(client, items, prompt) }
      if not vim.startswith(prompt, "/") then
        return server.execute(client, command_for(shown), argument, done, failed)
      end
      require("agentd.slash").run(client, shown, argument, function(outcome)
        if not outcome.started then -- what was added is for the next message, then
          context = vim.list_extend(items, context)
        end
        done()
      end, failed)
    end,
    put_back = function(shown)
      if not session.is_shown(shown) then
        return drafts.keep(shown, prompt)
      end
      context = vim.list_extend(items, context)
      if vim.api.nvim_buf_is_loaded(buf) then
        fill(buf, text.join("\n", prompt, typed(buf)))
      end
      require("agentd.panel").update()
    end,
  })
  require("agentd.panel").update()
end

---Decides what the next words in the empty box are for, and returns that as a hint.
---@return string
local function offer()
  local question = open_question()
  guiding = nil
  if question and question.guidance and question.id ~= steering_past and require("agentd.card").is_armed(question) then
    guiding = question.id
  end
  local view, kind = session.view(), session.shown.kind
  if question and question.kind == "inquiry" then
    return "Answer in your own words…"
  elseif session.run() then
    return guiding and "Give guidance instead…" or "Steer the run…"
  elseif kind == "plan" and view and view.status.proposed then
    return "Say what to change in the plan…"
  end
  return kinds[kind].hint or session.shown.id and "Follow up…" or "Ask the agent…"
end

---Marks the files that will go with the message, in the lines that are in view.
---@param win integer
local function mark_mentions(win)
  local buf, first = vim.api.nvim_win_get_buf(win), vim.fn.line("w0", win) - 1
  for i, line in ipairs(vim.api.nvim_buf_get_lines(buf, first, first + most_rows, false)) do
    for _, file in ipairs(mention.all(line, session.shown.root)) do
      local look = { end_col = file.to, hl_group = "AgentdKey" }
      vim.api.nvim_buf_set_extmark(buf, namespace, first + i - 1, file.from - 1, look)
    end
  end
end

---Returns the line over the box: the switches that are on, what was added, and how full the context is.
---@return string
local function bar()
  local names = {}
  for i, item in ipairs(context) do
    local span = span_of(item)
    names[i] = "@" .. vim.fs.basename(path_of(item)) .. (span and (":%d-%d"):format(span[1] + 1, span[3] + 1) or "")
  end
  local is_isolated = session.shown.root and require("agentd.switches").of(session.shown.root).isolated
  local label = text.join(" · ", is_isolated and "Isolated", kinds[session.shown.kind].label)
  local view = session.view()
  local fullness = view and view.totals.context and view.totals.context.text
  if not (label ~= "" or names[1] or fullness) then
    return ""
  end
  local switch = label ~= "" and "%#AgentdSwitch# " .. label .. " " or ""
  local remarks = text.join(" · ", names[1] and "gx drops", fullness)
  local format = "%s%%#AgentdKey# %%<%s%%=%%#AgentdFaint# %s "
  return format:format(switch, text.for_bar(table.concat(names, " ")), text.for_bar(remarks))
end

---@return string
local function keys()
  local question = M.guided()
  local send = question and (question.kind == "inquiry" and "answer" or "give guidance") or "send"
  return (" <C-s> %s%%<  %s  q close  g? help"):format(send, session.run() and "<C-c> stop" or "<S-Tab> plan")
end

---@param win integer
function M.draw(win)
  local buf = vim.api.nvim_win_get_buf(win)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  if typed(buf) == "" then
    local hint = { virt_text = { { offer(), "AgentdFaint" } }, virt_text_pos = "overlay" }
    vim.api.nvim_buf_set_extmark(buf, namespace, 0, 0, hint)
  elseif not M.guided() then
    local question = open_question()
    steering_past = question and question.id
  end
  local above = bar()
  local rows = vim.api.nvim_win_text_height(win, { max_height = most_rows }).all
  vim.api.nvim_win_set_height(win, math.min(math.max(rows, least_rows), most_rows) + (above ~= "" and 1 or 0))
  local has_room = vim.api.nvim_win_get_height(win) > 1 -- or Neovim refuses the bar with an error
  window.set(win, { winbar = has_room and above or "", statusline = keys() })
  mark_mentions(win)
end

return M
