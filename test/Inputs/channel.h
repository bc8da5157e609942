// Two processes' way to pass values and descriptors, and to take turns.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "test_program.h"

#include <sys/socket.h>

struct Channel {
  int ends[2] = {};
  Channel() { EXPECT_OK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends)); }

  // Closing the other end makes a peer's death a failure, not a hang.
  int keep(int side) {
    close(ends[1 - side]);
    return ends[side];
  }
};

template <typename T = char> void send(int socket, const T &value = {}) {
  EXPECT_EQ(write(socket, &value, sizeof value), sizeof value);
}

template <typename T = char> T receive(int socket) {
  T value{};
  EXPECT_EQ(read(socket, &value, sizeof value), sizeof value);
  return value;
}

struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{nullptr, 0, &data, 1, control, sizeof control, 0};
  cmsghdr *rights = CMSG_FIRSTHDR(&header);
};

inline void sendDescriptor(int socket, int descriptor) {
  DescriptorMessage message;
  *message.rights = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(message.rights), &descriptor, sizeof descriptor);
  EXPECT_EQ(sendmsg(socket, &message.header, 0), 1);
}

inline int receiveDescriptor(int socket) {
  DescriptorMessage message;
  EXPECT_EQ(recvmsg(socket, &message.header, 0), 1);
  int descriptor = -1;
  std::memcpy(&descriptor, CMSG_DATA(message.rights), sizeof descriptor);
  return descriptor;
}
