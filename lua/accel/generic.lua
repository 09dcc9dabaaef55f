-- Turns a probe's result, or a capture, into a generic pool.
local core = require "accel.core"

local generic = {}

---@param source any
---@return boolean
local function is_probe_result(source) return type(source) == "table" and source.devices ~= nil end

---@param source table|string A probe's result, or a capture.
---@param overrides? accel.generic.PoolKeys
---@param options? table
---@return accel.generic.Pool?, string?, accel.Code?
function generic.from_probe(source, overrides, options)
  if not is_probe_result(source) then
    -- accel.probe would take nil for this machine. A definition has no accel.probe.
    if not source or not core.probe then
      core.raise_error(
        ("from_probe: expected a probe's result%s, got %s"):format(
          core.probe and " or a capture" or "",
          type(source)
        )
      )
    end
    local result, message, code = core.probe { from = source }
    if not result then return nil, message, code end
    source = result
  end
  local pool, message, code = core.generic.from_probe(source, options)
  if not pool then return nil, message, code end
  return pool:with(overrides == nil and {} or overrides)
end

return generic
