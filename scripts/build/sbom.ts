import { PackageURL } from 'packageurl-js';
import manifest from '../../package.json' with { type: 'json' };
import type { BundledPackage } from './bundled-packages.ts';

/** A CycloneDX bill of materials. It holds no date and no serial number, so equal builds give equal files. */
export function sbomOf(packages: BundledPackage[]): object {
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: { component: componentOf('application', manifest) },
    components: packages.map((each) => ({
      ...componentOf('library', each),
      ...(each.isPatched && { pedigree: { patches: [{ type: 'unofficial' }] } }),
    })),
    dependencies: [{ ref: purlOf(manifest), dependsOn: packages.map(purlOf) }],
  };
}

type Identity = Pick<BundledPackage, 'name' | 'version' | 'license'>;

function componentOf(type: string, identity: Identity): object {
  const [{ name, version, license }, purl] = [identity, purlOf(identity)];
  return { type, 'bom-ref': purl, name, version, purl, licenses: [{ expression: license }] };
}

function purlOf({ name, version }: Identity): string {
  const [scope, bareName] = name.includes('/') ? name.split('/') : [undefined, name];
  return new PackageURL('npm', scope, bareName as string, version).toString();
}
