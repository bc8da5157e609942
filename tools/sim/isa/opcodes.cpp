// Gathers the instruction families into one table.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "opcodes.h"

namespace sim::isa {

OpcodeTable::OpcodeTable() {
  for (const auto addFamily :
       {addScalarAlu, addScalarControl, addScalarMemory, addVectorInteger,
        addVectorFloat, addVectorDivision, addVectorConvert, addVectorCompare,
        addVectorPacked, addVectorMemory, addCrossLane, addLds})
    addFamily(*this);
}

void OpcodeTable::add(const std::string &name, const Opcode &opcode) {
  if (!opcodes_.emplace(name, opcode).second)
    throw std::logic_error(name + " is in the opcode table twice");
}

void OpcodeTable::add(std::initializer_list<Row> rows,
                      std::string_view suffix) {
  for (const Row &row : rows)
    add(std::string(row.name).append(suffix), row.opcode);
}

const Opcode *OpcodeTable::find(std::string_view name) const {
  const auto found = opcodes_.find(std::string(name));
  return found == opcodes_.end() ? nullptr : &found->second;
}

} // namespace sim::isa
