import { AwsClient } from "aws4fetch";
import { type Element, isTag, type ParentNode } from "domhandler";
import { textContent } from "domutils";
import { codedError } from "../../contracts/errors/errors.js";
import { bucketOf, type S3Settings } from "../../contracts/team/builtin-sources.js";
import type { FetchOptions, SourceContext, SourceItem } from "../../contracts/team/source.js";
import { parseMarkup } from "../../ingest/html/dom.js";
import { isLitter } from "../../ingest/source-files.js";
import { mediaTypeOf } from "../items/fetched.js";
import { addressUnder } from "../items/names.js";

/** Objects in these cannot be read until they are restored. */
const ARCHIVED = ["GLACIER", "DEEP_ARCHIVE"];

function childrenOf(parent: ParentNode | undefined, name: string): Element[] {
  return (parent?.children ?? []).filter(isTag).filter((child) => child.name === name);
}

function fieldOf(parent: ParentNode | undefined, name: string): string {
  return textContent(childrenOf(parent, name));
}

class Bucket {
  private region: string;
  private readonly endpoint: string | undefined;
  private readonly signer: AwsClient | undefined;

  constructor(
    private readonly name: string,
    { endpoint, region, keyIdEnv, secretEnv }: S3Settings,
    private readonly ctx: SourceContext,
  ) {
    const given = (variable: string): string | undefined => ctx.secrets[variable]?.trim() || undefined;
    const [accessKeyId, secretAccessKey] = [
      given(keyIdEnv ?? "AWS_ACCESS_KEY_ID"),
      given(secretEnv ?? "AWS_SECRET_ACCESS_KEY"),
    ];
    const sessionToken = given("AWS_SESSION_TOKEN");
    this.region = region ?? given("AWS_REGION") ?? given("AWS_DEFAULT_REGION") ?? "us-east-1";
    this.endpoint = endpoint ?? given("AWS_ENDPOINT_URL_S3") ?? given("AWS_ENDPOINT_URL");
    this.signer =
      accessKeyId && secretAccessKey
        ? new AwsClient({ accessKeyId, secretAccessKey, sessionToken, service: "s3" })
        : undefined;
  }

  private get address(): string {
    const { name, region, endpoint } = this;
    if (endpoint) return new URL(endpoint).hostname.startsWith(`${name}.`) ? endpoint : addressUnder(endpoint, name);
    const host = `s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
    // No certificate covers a name with dots.
    return name.includes(".") ? `https://${host}/${name}` : `https://${name}.${host}`;
  }

  /** Each try is signed anew, since a signature lasts only minutes. */
  get(key: string, query = "", options?: FetchOptions): Promise<Response> {
    const [url, init] = [addressUnder(this.address, key) + query, { redirect: "manual" } as const];
    const request = async (): Promise<Request> =>
      this.signer?.sign(url, { ...init, aws: { region: this.region } }) ?? new Request(url, init);
    return this.ctx.fetch(request, options);
  }

  async page(prefix: string, token: string, mayMove = true): Promise<Element> {
    const query = `?list-type=2&encoding-type=url&prefix=${encodeURIComponent(prefix)}`;
    const response = await this.get("", token ? `${query}&continuation-token=${encodeURIComponent(token)}` : query);
    const answer = parseMarkup(await response.text(), { xmlMode: true });
    const [listing] = childrenOf(answer, "ListBucketResult");
    if (response.ok && listing && fieldOf(listing, "IsTruncated")) return listing;
    const [error] = childrenOf(answer, "Error");
    const region = response.headers.get("x-amz-bucket-region") ?? fieldOf(error, "Region");
    if (mayMove && /^[\w-]+$/.test(region) && region !== this.region) {
      this.region = region;
      return this.page(prefix, token, false);
    }
    const why = error ? `${fieldOf(error, "Code")}: ${fieldOf(error, "Message")}` : "with no listing.";
    const advice = this.signer || response.status !== 403 ? "" : " No key is set.";
    throw codedError("SOURCE_FAILED", `Bucket ${this.name} answered ${response.status} ${why}${advice}`);
  }
}

export async function* list(settings: S3Settings, ctx: SourceContext): AsyncGenerator<SourceItem> {
  const { name: bucketName, prefix } = bucketOf(settings.s3);
  const bucket = new Bucket(bucketName, settings, ctx);

  function* itemsOf(object: Element, isEncoded: boolean): Generator<SourceItem> {
    const given = fieldOf(object, "Key");
    const key = isEncoded ? decodeURIComponent(given.replaceAll("+", " ")) : given;
    const name = key.slice(prefix.length);
    if (!name || key.endsWith("/") || !key.startsWith(prefix) || name.split("/").some(isLitter)) return;
    const address = settings.address ? addressUnder(settings.address, name) : addressUnder(`s3://${bucketName}`, key);
    const wantsBody = (response: Response): boolean => ctx.reads(name, mediaTypeOf(response));
    if (ARCHIVED.includes(fieldOf(object, "StorageClass"))) yield { name, address, leftOut: "it is archived" };
    else if (/\.[a-z]\w*$/i.test(name) && !ctx.reads(name)) yield { name, address, leftOut: "not a supported format" };
    else {
      const version = fieldOf(object, "ETag") || `${fieldOf(object, "LastModified")} ${fieldOf(object, "Size")}`;
      yield { name, address, version, read: () => bucket.get(key, "", { wantsBody }) };
    }
  }

  for (let token = "", isLast = false; !isLast; ) {
    const page = await bucket.page(prefix, token);
    const isEncoded = fieldOf(page, "EncodingType") === "url";
    for (const object of childrenOf(page, "Contents")) yield* itemsOf(object, isEncoded);
    const next = fieldOf(page, "NextContinuationToken");
    isLast = fieldOf(page, "IsTruncated") === "false";
    if (!isLast && (!next || next === token))
      throw codedError("SOURCE_FAILED", `Bucket ${bucketName} gave no way to its next page.`);
    token = next;
  }
}
