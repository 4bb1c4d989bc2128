-- Starts one server for each workspace, and sends it commands.
local nested = require("agentd.nested")
local notice = require("agentd.notice")
local root = require("agentd.root")

local M = {}

---What waits for a server to finish starting, by client id.
---@type table<integer, fun(client: vim.lsp.Client)[]>
local waiting = {}

---@type table<string, true>
local said = {}

---The servers that have started, and have not exited.
---@type table<integer, vim.lsp.Client>
local running = {}

---When the server of each workspace has died, in seconds.
---@type table<string, integer[]>
local deaths = {}
local most_restarts, restart_seconds = 3, 180

---@param problem string
local function say_once(problem)
  if not said[problem] then
    said[problem] = true
    notice.warn(problem)
  end
end

---Returns why the server cannot be started, if it cannot.
---@return string?
function M.missing()
  local cmd = vim.lsp.config.agentd.cmd
  if type(cmd) == "table" and vim.fn.executable(cmd[1]) == 0 then
    local fix = cmd[1] == "agentd" and ":Agentd setup builds it" or "Correct the option cmd (:help agentd-options)"
    return ("cannot find the program %q. %s"):format(cmd[1], fix)
  end
end

---Starts or finds the server of a workspace.
---@param dir string
---@param buf? integer A file to attach.
---@return vim.lsp.Client? client
---@return string? why_not
local function start(dir, buf)
  local _, problems = require("agentd.options").get()
  vim.iter(problems):each(say_once)
  local missing = M.missing()
  if missing then
    return nil, missing
  end
  local config = vim.tbl_extend("force", vim.lsp.config.agentd, { root_dir = dir })
  local id = vim.lsp.start(config, { bufnr = buf, attach = buf ~= nil, silent = true })
  local client = id and vim.lsp.get_client_by_id(id)
  if not client then
    return nil, "the server could not be started. See :checkhealth agentd"
  end
  return client
end

---@param buf integer
---@return vim.lsp.Client?
local function attached(buf)
  return vim.iter(vim.lsp.get_clients({ name = "agentd", bufnr = buf, _uninitialized = true })):find(function(client)
    return not client:is_stopped() and not nested.is_guest(client, buf)
  end)
end

---Attaches a buffer if it is a file in a workspace. Nobody asked for this, so a
---failure is told only once.
---@param buf integer
function M.attach(buf)
  local dir = root.has_file(buf) and not attached(buf) and not vim.b[buf].agentd_borrowed and root.of(buf)
  if dir then
    local _, why_not = start(dir, buf)
    if why_not then
      say_once(why_not)
    end
  end
  if root.has_file(buf) and attached(buf) then
    nested.share(buf)
  end
end

---@param buf integer
function M.detach(buf)
  for _, client in ipairs(vim.lsp.get_clients({ name = "agentd", bufnr = buf, _uninitialized = true })) do
    vim.lsp.buf_detach_client(buf, client.id)
  end
  nested.forget(buf)
end

---Calls back with the server of a workspace once it is ready, or says why there is none.
---@param dir string
---@param use fun(client: vim.lsp.Client)
---@return vim.lsp.Client? client It may still be starting.
function M.at(dir, use)
  local client, why_not = start(dir)
  if not client then
    notice.warn(why_not --[[@as string]])
    if M.missing() then
      require("agentd.setup").offer_program(function()
        M.at(dir, use)
      end)
    end
  elseif client.initialized then
    use(client)
  else
    waiting[client.id] = waiting[client.id] or {}
    table.insert(waiting[client.id], use)
  end
  return client
end

---Like `at`, but only for a server that is there or on its way.
---@param dir string?
---@param use fun(client: vim.lsp.Client)
function M.if_started(dir, use)
  for _, client in ipairs(vim.lsp.get_clients({ name = "agentd", _uninitialized = true })) do
    if client.root_dir == dir and not client:is_stopped() then
      M.at(client.root_dir, use)
      return
    end
  end
end

---Returns a buffer's workspace, or says why it has none.
---@param buf integer
---@return string?
function M.workspace(buf)
  local client = attached(buf)
  local dir, why_not = root.of(buf)
  if not client and not dir then
    notice.warn(why_not --[[@as string]])
  end
  return client and client.root_dir or dir
end

---Calls back with the server for a buffer, as `at` does.
---@param buf integer
---@param use fun(client: vim.lsp.Client)
function M.with(buf, use)
  local dir = M.workspace(buf)
  if dir then
    M.at(dir, function(client)
      M.attach(buf)
      use(client)
    end)
  end
end

---@param client vim.lsp.Client
function M.started(client)
  running[client.id] = client
  -- Neovim opens the documents after on_init. A server that died may have left more.
  vim.schedule(function()
    for _, buf in ipairs(vim.api.nvim_list_bufs()) do
      if root.has_file(buf) and (attached(buf) or root.of(buf) == client.root_dir) and not client:is_stopped() then
        M.attach(buf)
      end
    end
    local uses = waiting[client.id] or {}
    waiting[client.id] = nil
    for _, use in ipairs(uses) do
      use(client)
    end
  end)
end

---Starts a server in place of one that has died, unless they keep dying.
---@param dir string
---@param how string
local function restart(dir, how)
  deaths[dir] = vim.tbl_filter(function(time)
    return os.time() - time < restart_seconds
  end, vim.list_extend(deaths[dir] or {}, { os.time() }))
  if #deaths[dir] > most_restarts then
    notice.pin(
      ("the server keeps dying (%s), and is left until your next command. See :checkhealth agentd"):format(how)
    )
  else
    notice.pin(("the server died (%s), and is restarted"):format(how))
    start(dir)
  end
end

---@param id integer
---@param status integer
---@param signal integer
function M.exited(id, status, signal)
  local client, how = running[id], signal ~= 0 and "signal " .. signal or "status " .. status
  running[id] = nil
  ---@diagnostic disable-next-line: invisible
  if client and not client._is_stopping and vim.v.exiting == vim.NIL then -- is_stopped() is true of any that has exited
    restart(client.root_dir, how)
  elseif not client and (waiting[id] or status ~= 0) then
    (waiting[id] and notice.warn or say_once)(
      ("the server ended as it started (%s). See :checkhealth agentd"):format(how)
    )
  end
  waiting[id] = nil
end

---Shows why a command failed. If it lacked a model, the user is led to choose one.
---@param client vim.lsp.Client
---@param err { message: string, data?: any }
---@param again? fun() Repeats the command.
function M.failed(client, err, again)
  if vim.tbl_get(err, "data", "kind") == "no_model" then
    require("agentd.setup").offer_model(client.root_dir, err.message, again)
  else
    notice.warn(err.message)
  end
end

---Sends a command, and shows its failure.
---@param client vim.lsp.Client
---@param name string Such as "agentd.ask".
---@param argument? table
---@param done? fun(result: any)
---@param failed? fun() The caller keeps what was not sent, so the command is never repeated.
function M.execute(client, name, argument, done, failed)
  local function again()
    M.at(client.root_dir, function(present)
      M.execute(present, name, argument, done)
    end)
  end
  ---@param err? { message: string }
  ---@param result any
  local function answered(err, result)
    if err then
      if failed then
        failed()
      end
      M.failed(client, err, not failed and again or nil)
    elseif done then
      done(result)
    end
  end
  M.flush(client)
  local params = { command = name, arguments = argument and next(argument) and { argument } or nil }
  if not client:request("workspace/executeCommand", params, answered) then
    answered({ message = "the server has ended. Try again to start another" })
  end
end

---Sends the changes that Neovim is holding back. It does so before any notification,
---and has no public way to ask for it; a server may ignore a method that starts with "$/".
---@param client vim.lsp.Client
function M.flush(client)
  ---@diagnostic disable-next-line: param-type-mismatch
  client:notify("$/agentd/flush", vim.empty_dict())
end

return M
