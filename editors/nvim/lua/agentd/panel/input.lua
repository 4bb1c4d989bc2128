-- The box that the user types in, and the context that goes with the next message.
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
---@return table[]?
local function places(client, items)
  local all = {}
  for i, item in ipairs(items) do
    local span = span_of(item)
    local range = span and require("agentd.selection").range(client, item.buf, span)
    all[i] = { uri = vim.uri_from_fname(path_of(item)), range = range }
  end
  return all[1] and all
end

---Sends what was typed. If that fails, the text is put back.
---@param buf integer
function M.send(buf)
  local prompt, shown = vim.trim(typed(buf)), session.shown
  local run, question = session.run(), M.guided()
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
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, {})
  outbox.add({
    shown = shown,
    send = function(client, done, failed)
      if run and question then
        require("agentd.question").guide(client, run, question, prompt, done, failed)
      else
        local argument = { prompt = prompt, session = shown.id, context = places(client, items) }
        server.execute(client, "agentd.send", argument, done, failed)
      end
    end,
    put_back = function()
      context = vim.list_extend(items, context)
      if vim.api.nvim_buf_is_loaded(buf) then
        vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(text.join("\n", prompt, typed(buf)), "\n"))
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
  if session.run() then
    return guiding and "Give guidance instead…" or "Steer the run…"
  end
  return session.shown.id and "Follow up…" or "Ask the agent…"
end

---@param win integer
function M.draw(win)
  local buf, names = vim.api.nvim_win_get_buf(win), {}
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  if typed(buf) == "" then
    local hint = { virt_text = { { offer(), "AgentdFaint" } }, virt_text_pos = "overlay" }
    vim.api.nvim_buf_set_extmark(buf, namespace, 0, 0, hint)
  elseif not M.guided() then
    local question = open_question()
    steering_past = question and question.id
  end
  for i, item in ipairs(context) do
    local span = span_of(item)
    names[i] = "@" .. vim.fs.basename(path_of(item)) .. (span and (":%d-%d"):format(span[1] + 1, span[3] + 1) or "")
  end
  local bar = "%#AgentdKey# %<" .. text.for_bar(table.concat(names, " ")) .. "%=%#AgentdFaint# gx drops "
  local rows = vim.api.nvim_win_text_height(win, { max_height = most_rows }).all
  vim.api.nvim_win_set_height(win, math.min(math.max(rows, least_rows), most_rows) + (names[1] and 1 or 0))
  local keys = (M.guided() and " <C-s> give guidance%<" or " <C-s> send%<") .. (session.run() and "  <C-c> stop" or "")
  window.set(win, { winbar = names[1] and bar or "", statusline = keys .. "  q close  g? help" })
end

return M
