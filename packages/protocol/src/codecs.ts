import { messageCodec, unionCodec } from './codec.ts';
import { FileReplySchema, FileRequestSchema, ManifestSchema } from './gen/intertie/v1/files_pb.ts';
import { AdvertSchema, RatingsSchema, SignedSchema } from './gen/intertie/v1/gossip_pb.ts';
import { PeerMessageSchema } from './gen/intertie/v1/handoff_pb.ts';
import { InvitationSchema, JoinReplySchema, JoinRequestSchema } from './gen/intertie/v1/join_pb.ts';
import { FromWorkerSchema, ToWorkerSchema } from './gen/intertie/v1/pool_pb.ts';
import { TraceSchema } from './gen/intertie/v1/trace_pb.ts';
import { LIMITS } from './limits.ts';
import { fileReply, fileRequest, manifest, treeManifest } from './messages/files.ts';
import { advert, ratings, signed } from './messages/gossip.ts';
import { peerMessage } from './messages/handoff.ts';
import { invitation, joinReply, joinRequest } from './messages/join.ts';
import { fromWorker, toWorker } from './messages/pool.ts';
import { trace } from './messages/trace.ts';

const FILE_FRAME_BYTES = LIMITS.chunkBytes + 64;

export const codecs = {
  peerMessage: unionCodec(PeerMessageSchema, peerMessage, LIMITS.peerMessageBytes),
  fileRequest: unionCodec(FileRequestSchema, fileRequest, FILE_FRAME_BYTES),
  fileReply: unionCodec(FileReplySchema, fileReply, FILE_FRAME_BYTES),
  manifest: messageCodec(ManifestSchema, manifest, LIMITS.manifestBytes, LIMITS.filesPerSet),
  treeManifest: messageCodec(ManifestSchema, treeManifest, LIMITS.manifestBytes, LIMITS.filesPerTree),
  trace: messageCodec(
    TraceSchema,
    trace,
    LIMITS.manifestBytes,
    LIMITS.accessesPerTrace + 3 * LIMITS.filesPerSet,
  ),
  signed: messageCodec(SignedSchema, signed, LIMITS.gossipBytes),
  advert: messageCodec(AdvertSchema, advert, LIMITS.gossipBytes),
  ratings: messageCodec(RatingsSchema, ratings, LIMITS.gossipBytes),
  invitation: messageCodec(InvitationSchema, invitation, LIMITS.joinBytes),
  joinRequest: messageCodec(JoinRequestSchema, joinRequest, LIMITS.joinBytes),
  joinReply: unionCodec(JoinReplySchema, joinReply, LIMITS.joinBytes),
  fromWorker: unionCodec(FromWorkerSchema, fromWorker, LIMITS.gossipBytes),
  toWorker: unionCodec(ToWorkerSchema, toWorker, LIMITS.peerMessageBytes),
} as const;
