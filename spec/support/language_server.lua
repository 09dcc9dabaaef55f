-- Runs lua-language-server, as a command or under a minimal client of the Language Server Protocol.
local build = require "spec.support.build"
local json = require "dkjson"
local shell = require "spec.support.shell"
local utils = require "pl.utils"

local TIMEOUT_SECONDS = 120

local Client = {}
Client.__index = Client

function Client:send(message)
  message.jsonrpc = "2.0"
  local body = json.encode(message)
  assert(self.input:write("Content-Length: ", #body, "\r\n\r\n", body):flush())
end

-- Discards messages up to the first for which `predicate` is true, and returns that one.
function Client:wait_until(predicate)
  while true do
    local header = assert(self.output:read "l", "the language server exited or timed out")
    local length = header:match "^Content%-Length: (%d+)"
    if length then
      self.output:read "l"
      local message = json.decode(self.output:read(tonumber(length)))
      if predicate(message) then return message end
    end
  end
end

function Client:request(method, params)
  self.request_count = self.request_count + 1
  self:send { id = self.request_count, method = method, params = params }
  return self:wait_until(
    function(message) return message.id == self.request_count and not message.method end
  ).result
end

-- Opens a file that has at least one diagnostic, and returns its diagnostics.
function Client:open_document(name, text)
  local uri = self.root_uri .. "/" .. name
  local document = { uri = uri, languageId = "lua", version = 1, text = text }
  self:send { method = "textDocument/didOpen", params = { textDocument = document } }
  return self:wait_until(
    function(message)
      return message.method == "textDocument/publishDiagnostics"
        and message.params.uri == uri
        and #message.params.diagnostics > 0
    end
  ).params.diagnostics
end

-- Returns the set of the names in the completion labels. `line` and `character` are 0-based.
function Client:get_completions(name, line, character)
  local result = self:request("textDocument/completion", {
    textDocument = { uri = self.root_uri .. "/" .. name },
    position = { line = line, character = character },
  })
  local words = {}
  for _, item in ipairs(result and result.items or {}) do
    words[item.label:match "[%w_.:-]+" or item.label] = true
  end
  return words
end

function Client:__close()
  self:send { method = "exit" }
  self.input:close()
  self.output:close()
end

local language_server = {
  program = require("spec.support.external_tools").find_program "lua-language-server",
}

-- The server's own files stay outside the workspace, or it would check them too.
local function format_command(arguments)
  local program, state_directory =
    utils.quote_arg(language_server.program),
    utils.quote_arg(build.directory .. "/lua-language-server")
  local command = "timeout %d %s --logpath=%s --metapath=%s/meta %s"
  return command:format(TIMEOUT_SECONDS, program, state_directory, state_directory, arguments)
end

-- Returns the warnings and errors in the workspace `directory` as { file, line, code }, sorted.
function language_server.check(directory)
  local _, output = shell.run(
    directory,
    format_command "--check=. --check_format=json --check_out_path=.check.json"
  )
  local report = assert(utils.readfile(directory .. "/.check.json"), output)
  local warnings = {}
  for uri, diagnostics in pairs(json.decode(report)) do
    for _, diagnostic in ipairs(diagnostics) do
      table.insert(warnings, {
        file = uri:match "[^/]*$",
        line = diagnostic.range.start.line + 1,
        code = diagnostic.code,
      })
    end
  end
  table.sort(
    warnings,
    function(a, b) return a.file < b.file or a.file == b.file and a.line < b.line end
  )
  return warnings
end

-- Starts the server with `directory` as its workspace.
function language_server.start(directory)
  shell.get_output(directory, "mkfifo .output")
  local client = setmetatable({ root_uri = "file://" .. directory, request_count = 0 }, Client)
  local command = ("cd %s && exec %s"):format(utils.quote_arg(directory), format_command ">.output")
  client.input = assert(io.popen(command, "w"))
  client.output = assert(io.open(directory .. "/.output"))
  local empty_object = setmetatable({}, { __jsontype = "object" })
  client:request("initialize", { rootUri = client.root_uri, capabilities = empty_object })
  client:send { method = "initialized", params = empty_object }
  return client
end

return language_server
